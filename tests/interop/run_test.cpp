#include "interop/support.h"

namespace radeonml::testing {
namespace {

TEST_SUITE_BEGIN("any");

RunHandle Submit(rml_model model) { return RunHandle::From(rmlSubmitModel, model); }

TEST_CASE("a submitted run keeps the tensors that were bound, and is polled to its end") {
  const ModelHandle model = MakeModel(DoublingModel());
  const std::array outputs = {MakeTensor({2}), MakeTensor({2})};
  Bind(model, FloatTensor({2}, {1, 2}), outputs[0]);
  const RunHandle first = Submit(model);
  Bind(model, FloatTensor({2}, {3, 4}), outputs[1]);
  const RunHandle second = Submit(model);
  while (Get<rml_bool>(rmlWaitForRun, second, 0) == RML_FALSE) continue;
  CHECK(Get<rml_bool>(rmlWaitForRun, first, 0) == RML_TRUE);
  CHECK(Contents(outputs[0]) == Floats{2, 4});
  CHECK(Contents(outputs[1]) == Floats{6, 8});
}

TEST_CASE("writing to a mapped tensor follows the queued runs that read it") {
  const Shape dims = {1 << 17};
  const rml_value_info info = InfoOf(dims);
  const auto x =
      TensorHandle::From(rmlCreateTensorEx, SharedContext(), &info, RML_ACCESS_MODE_WRITE_ONLY);
  const TensorHandle y = MakeTensor(dims);
  const ModelHandle model = MakeModel(DoublingModel());
  const Floats zeros(dims[0], 0);
  Fill(x, Floats(dims[0], 1));
  Bind(model, x, y);
  for (int i = 0; i < 8; ++i) Check(rmlSubmitModel(model, nullptr));
  Fill(x, zeros);
  CHECK(std::ranges::count(Contents(y), 2) == dims[0]);
}

TEST_CASE("a run's fault names its node, and is that run's alone") {
  const ModelHandle model = MakeModel(GatherModel());
  const TensorHandle y = MakeTensor({1});
  Bind(model, FloatTensor({4}, {5, 6, 7, 8}), y);
  Check(rmlSetModelInput(model, "at", IndexTensor(4)));
  const RunHandle faulty = Submit(model);
  Check(rmlSetModelInput(model, "at", IndexTensor(2)));
  const RunHandle sound = Submit(model);
  Check(rmlWaitForRun(sound, RML_FOREVER, nullptr));
  rml_bool finished = RML_FALSE;
  CheckRefused(rmlWaitForRun(faulty, RML_FOREVER, &finished), RML_ERROR_BAD_PARAMETER,
               {"make_y", "index"});
  CHECK(finished == RML_TRUE);
  CheckRefused(rmlGetRunStatus(faulty), RML_ERROR_BAD_PARAMETER, {"make_y"});
  CHECK(Contents(y) == Floats{7});
  Check(rmlInfer(model));
}

TEST_CASE("a model that needs the host runs asynchronously too") {
  const ModelHandle model = MakeModel(NonZeroModel());
  Check(rmlSetModelInput(model, nullptr, FloatTensor({4}, {0, 1, 0, 1})));
  Check(rmlRequestModelOutput(model, nullptr));
  Check(rmlWaitForRun(Submit(model), RML_FOREVER, nullptr));
  CHECK(Contents<int64_t>(TensorHandle::From(rmlGetModelOutput, model, nullptr)) == Ints{1, 3});
}

TEST_CASE("the wait for an endless loop times out, and the run can be cancelled") {
  const std::string body =
      "attribute { name: 'body' type: GRAPH g { name: 'step' " +
      Declare("input", "i", "", RML_ELEMENT_INT64) + Declare("input", "c", "", RML_ELEMENT_BOOL) +
      Declare("input", "v", "") + Node("Neg", {"v"}, "next") +
      Node("Cast", {"next"}, "more", "attribute { name: 'to' type: INT i: 9 }") +
      Declare("output", "more", "", RML_ELEMENT_BOOL) + Declare("output", "next", "") + "} }";
  const ModelHandle model = MakeModel(ModelText(
      Declare("input", "x", "") + "initializer { name: 'go' data_type: 9 int32_data: 1 }" +
      Node("Loop", {"", "go", "x"}, "y", body) + Declare("output", "y", "")));
  Check(rmlSetModelInput(model, nullptr, FloatTensor({}, {1})));
  Check(rmlRequestModelOutput(model, nullptr));
  const RunHandle run = Submit(model);
  CHECK(Get<rml_bool>(rmlWaitForRun, run, 1'000'000) == RML_FALSE);
  Check(rmlCancelModel(model));
  CHECK(rmlWaitForRun(run, RML_FOREVER, nullptr) == RML_ERROR_CANCELLED);
}

TEST_CASE("a run outlives every other handle") {
  ContextHandle context = ContextHandle::From(rmlCreateDefaultContext, nullptr);
  const TensorHandle y = MakeTensor({2}, RML_ELEMENT_FLOAT32, context);
  ModelHandle model = MakeModel(DoublingModel(), context);
  Bind(model, FloatTensor({2}, {1, 2}, context), y);
  RunHandle run = Submit(model);
  SUBCASE("with its own") {}
  SUBCASE("without its own") { run.Reset(); }
  model.Reset();
  context.Reset();
  CHECK(Contents(y) == Floats{2, 4});
}

TEST_CASE("a run that was given up lets go of its memory") {
  const auto context = ContextHandle::From(rmlCreateDefaultContext, nullptr);
  const auto new_tensor = [&](int64_t size) {
    return MakeTensor({size}, RML_ELEMENT_FLOAT32, context);
  };
  ModelHandle model = MakeModel(DoublingModel(), context);
  Bind(model, new_tensor(1 << 16), new_tensor(1 << 16));
  Check(rmlSubmitModel(model, nullptr));
  model.Reset();
  Contents(new_tensor(1));
  new_tensor(1);
  CHECK(Get<rml_counters>(rmlGetContextCounters, context).live_bytes == 0);
}

TEST_CASE("tensors of one shape take turns with no new plan or recording") {
  const ModelHandle model = MakeModel(DoublingModel());
  const std::array tensors = {FloatTensor({1}, {1}), MakeTensor({1})};
  const auto run = [&](int frame) {
    Bind(model, tensors[frame % 2], tensors[1 - frame % 2]);
    Check(rmlInfer(model));
    return Get<rml_counters>(rmlGetContextCounters, SharedContext()).recordings;
  };
  run(0);
  const uint64_t plans = Get<rml_counters>(rmlGetContextCounters, SharedContext()).plans;
  const uint64_t recordings = run(1);
  CHECK(run(2) == recordings);
  CHECK(run(3) == recordings);
  CHECK(Get<rml_counters>(rmlGetContextCounters, SharedContext()).plans == plans);
  CHECK(Contents(tensors[0]) == Floats{16});
}

TEST_CASE("each submitted run draws other random numbers") {
  const ModelHandle model = MakeModel(RandomModel());
  std::array<Floats, 2> draws;
  for (Floats& draw : draws) {
    const TensorHandle y = MakeTensor({4});
    Bind(model, MakeTensor({4}), y);
    Check(rmlWaitForRun(Submit(model), RML_FOREVER, nullptr));
    draw = Contents(y);
  }
  CHECK(draws[0] != draws[1]);
}

TEST_CASE("a run of no work finishes") {
  const ModelHandle model = MakeModel(DoublingModel());
  Bind(model, MakeTensor({0}), MakeTensor({0}));
  CHECK(Get<rml_bool>(rmlWaitForRun, Submit(model), RML_FOREVER) == RML_TRUE);
}

TEST_CASE("the calls on runs refuse NULL") {
  rml_run run = nullptr;
  CheckRefused(rmlSubmitModel(nullptr, &run), RML_ERROR_BAD_PARAMETER, {"model is NULL"});
  CheckRefused(rmlSubmitFilter(nullptr, nullptr, &run), RML_ERROR_BAD_PARAMETER,
               {"filter is NULL"});
  CheckRefused(rmlWaitForRun(nullptr, 0, nullptr), RML_ERROR_BAD_PARAMETER, {"run is NULL"});
  CheckRefused(rmlGetRunStatus(nullptr), RML_ERROR_BAD_PARAMETER, {"run is NULL"});
  rmlReleaseRun(nullptr);
}

TEST_CASE("a card is opened by its UUID") {
  const auto shared = Get<rml_device_info>(rmlGetContextDeviceInfo, SharedContext());
  std::array<uint8_t, RML_UUID_SIZE> uuid{};
  std::ranges::copy(shared.uuid, uuid.begin());
  const rml_context_options options{.struct_size = sizeof options, .uuid = uuid.data()};
  if (!IsOn(SharedContext(), "host")) {
    const auto found = ContextHandle::From(rmlCreateContext, &options);
    CHECK(std::ranges::equal(Get<rml_device_info>(rmlGetContextDeviceInfo, found).uuid, uuid));
  }
  uuid.fill(0xAB);
  rml_context none = nullptr;
  CheckRefused(rmlCreateContext(&options, &none), RML_ERROR_DEVICE_NOT_FOUND, {"UUID abab"});
}

TEST_CASE("a card is opened by its LUID, if it has one") {
  const auto shared = Get<rml_device_info>(rmlGetContextDeviceInfo, SharedContext());
  const rml_context_options options{.struct_size = sizeof options, .luid = shared.luid};
  if (std::ranges::count(shared.luid, 0) == RML_LUID_SIZE) {
    rml_context none = nullptr;
    CheckRefused(rmlCreateContext(&options, &none), RML_ERROR_DEVICE_NOT_FOUND, {"LUID 0000"});
    return;
  }
  const auto found = ContextHandle::From(rmlCreateContext, &options);
  CHECK(std::ranges::equal(Get<rml_device_info>(rmlGetContextDeviceInfo, found).uuid, shared.uuid));
}

TEST_SUITE_END();

}  // namespace
}  // namespace radeonml::testing
