// Faults of runs that nobody asks about, and what they leave behind.
#include <future>
#include <thread>

#include "interop/support.h"

namespace radeonml::testing {
namespace {

TEST_SUITE_BEGIN("any");

rml_status Map(rml_tensor tensor) {
  void* data = nullptr;
  const rml_status status = rmlMapTensor(tensor, &data, nullptr);
  return status == RML_OK ? rmlUnmapTensor(tensor, data) : status;
}

/// Submits a run, and lets go of it unread.
void Abandon(rml_model model) { RunHandle::From(rmlSubmitModel, model); }

/// The scalar y counts up from x to `end`, and before each step the host reads whether to go on.
std::string CountingModel(int end) {
  const std::string body =
      "attribute { name: 'body' type: GRAPH g { name: 'step' " +
      Declare("input", "i", "", RML_ELEMENT_INT64) + Declare("input", "c", "", RML_ELEMENT_BOOL) +
      Declare("input", "v", "") + Node("Add", {"v", "one"}, "next") +
      Node("Less", {"next", "end"}, "more") + Declare("output", "more", "", RML_ELEMENT_BOOL) +
      Declare("output", "next", "") + "} }";
  return ModelText(Declare("input", "x", "") + Initializer("one", "", "1") +
                   Initializer("end", "", std::to_string(end)) + Node("Less", {"x", "end"}, "go") +
                   Node("Loop", {"", "go", "x"}, "y", body) + Declare("output", "y", ""));
}

struct Gathering {
  explicit Gathering(const std::string& text = GatherModel()) : model(MakeModel(text, context)) {
    Bind(model, FloatTensor({4}, {5, 6, 7, 8}, context), y);
  }
  void At(int64_t index) const {
    Check(rmlSetModelInput(model, "at", IndexTensor(index, context)));
  }

  ContextHandle context = ContextHandle::From(rmlCreateDefaultContext, nullptr);
  TensorHandle y = MakeTensor({1}, RML_ELEMENT_FLOAT32, context);
  ModelHandle model;
};

TEST_CASE_FIXTURE(Gathering, "the fault of a run with no handle fails the next call, once") {
  const TensorHandle sound = IndexTensor(2, context);
  At(4);
  SUBCASE("it was released unread") { Abandon(model); }
  SUBCASE("it never had one") {
    // The host has no queue, so there this is the call that fails.
    if (IsOn(context, "host")) {
      return CheckRefused(rmlSubmitModel(model, nullptr), RML_ERROR_BAD_PARAMETER, {"make_y"});
    }
    Check(rmlSubmitModel(model, nullptr));
  }
  Check(rmlSetModelInput(model, "at", sound));
  CheckRefused(rmlInfer(model), RML_ERROR_BAD_PARAMETER, {"an earlier run", "make_y", "index"});
  Check(rmlInfer(model));
  CHECK(Contents(y) == Floats{7});
}

TEST_CASE_FIXTURE(Gathering, "a map tells of the fault of a run whose model has gone") {
  At(4);
  Abandon(model);
  model.Reset();
  CheckRefused(Map(y), RML_ERROR_BAD_PARAMETER, {"an earlier run", "make_y"});
  CHECK(Map(y) == RML_OK);
}

TEST_CASE_FIXTURE(Gathering, "a fault that was read from its run fails no other call") {
  At(4);
  CHECK(rmlWaitForRun(RunHandle::From(rmlSubmitModel, model), RML_FOREVER, nullptr) ==
        RML_ERROR_BAD_PARAMETER);
  CHECK(Map(y) == RML_OK);
}

TEST_CASE_FIXTURE(Gathering, "a fault that no call is left to report is logged") {
  At(4);
  Abandon(model);
  std::string log;
  rmlSetLoggingEnabled(RML_TRUE);
  rmlSetLogCallback([](rml_severity /*severity*/, const char* message,
                       void* text) { *static_cast<std::string*>(text) += message; },
                    &log);
  model.Reset();
  y.Reset();
  context.Reset();
  rmlSetLogCallback(nullptr, nullptr);
  CHECK(log.find("make_y") != std::string::npos);
}

TEST_CASE("the fault of a run in a thread fails the next map") {
  const ModelHandle model = MakeModel(ReshapeModel());
  const TensorHandle shape = MakeTensor({2}, RML_ELEMENT_INT64);
  const TensorHandle y = MakeTensor({2, 3});
  Fill(shape, Ints{4, 4});
  Check(rmlSetModelInput(model, "shape", shape));
  Bind(model, MakeTensor({6}), y);
  Check(rmlSubmitModel(model, nullptr));
  CHECK(Map(y) != RML_OK);
  CheckRefused(RML_OK, RML_OK, {"an earlier run", "Reshape"});
  CHECK(Map(y) == RML_OK);
}

TEST_CASE("a map, and another model that shares a tensor, follow a run in a thread") {
  const ModelHandle model = MakeModel(CountingModel(20));
  const TensorHandle y = FloatTensor({}, {0});
  Bind(model, FloatTensor({}, {0}), y);
  const ModelHandle next = MakeModel(
      ModelText(Declare("input", "x", "") + Node("Neg", {"x"}, "y") + Declare("output", "y", "")));
  Check(rmlSetModelInput(next, "x", y));
  Check(rmlSubmitModel(model, nullptr));
  SUBCASE("a map") { CHECK(Contents(y) == Floats{20}); }
  SUBCASE("a model") { CHECK(Contents(InferResult(next)) == Floats{-20}); }
}

TEST_CASE("a map for writing waits for the runs too") {
  const Shape dims = {1 << 16};
  const rml_value_info info = InfoOf(dims);
  const auto x =
      TensorHandle::From(rmlCreateTensorEx, SharedContext(), &info, RML_ACCESS_MODE_WRITE_ONLY);
  const ModelHandle model = MakeModel(DoublingModel());
  Fill(x, Floats(dims[0]));
  Bind(model, x, MakeTensor(dims));
  const auto run = RunHandle::From(rmlSubmitModel, model);
  Get<void*>([](rml_tensor tensor, void** data) { return rmlMapTensor(tensor, data, nullptr); }, x);
  CHECK(Get<rml_bool>(rmlWaitForRun, run, 0) == RML_TRUE);
}

struct GatheringSum : Gathering {
  GatheringSum() : Gathering(GatheringSumModel()) {
    Check(rmlTieModelState(model, "total", "before"));
    At(0);
    Check(rmlInfer(model));
  }
};

TEST_CASE_FIXTURE(GatheringSum, "a state that a failed run left is refused until it starts again") {
  At(4);
  rml_status status = RML_OK;
  SUBCASE("a blocking run") { status = rmlInfer(model); }
  SUBCASE("a submitted run") {
    status = rmlWaitForRun(RunHandle::From(rmlSubmitModel, model), RML_FOREVER, nullptr);
  }
  CheckRefused(status, RML_ERROR_BAD_PARAMETER, {"make_y"});
  At(1);
  CheckRefused(rmlInfer(model), RML_ERROR_MODEL_NOT_READY, {"failed", "rmlResetModelStates"});
  CheckRefused(rmlSubmitModel(model, nullptr), RML_ERROR_MODEL_NOT_READY, {"rmlResetModelStates"});
  Check(rmlResetModelStates(model));
  Check(rmlInfer(model));
  CHECK(Contents(y) == Floats{6});

  At(4);
  CHECK(rmlInfer(model) == RML_ERROR_BAD_PARAMETER);
  At(1);
  Check(rmlSetModelInput(model, "before", FloatTensor({1}, {10}, context)));
  Check(rmlInfer(model));
  CHECK(Contents(y) == Floats{16});
}

TEST_CASE_FIXTURE(GatheringSum, "a run that is refused before it begins leaves the state usable") {
  Check(rmlSetModelOutput(model, nullptr, MakeTensor({3}, RML_ELEMENT_FLOAT32, context)));
  CheckRefused(rmlInfer(model), RML_ERROR_BAD_PARAMETER, {"the tensor bound to it"});
  CHECK(Contents(InferResult(model)) == Floats{10});
}

/// A run in a thread that counts its state up from `x`, and cannot end: float32 has no room for the
/// step.
struct Endless {
  Endless() {
    Check(rmlSetModelInput(model, "x", x));
    Check(rmlTieModelState(model, "y", "x"));
    Check(rmlSubmitModel(model, nullptr));
    // The loop is planned once its first condition has been computed.
    while (Get<rml_counters>(rmlGetContextCounters, context).plans < 2) std::this_thread::yield();
  }
  Endless(const Endless&) = delete;
  Endless& operator=(const Endless&) = delete;
  ~Endless() { rmlCancelModel(model); }

  ContextHandle context = ContextHandle::From(rmlCreateDefaultContext, nullptr);
  TensorHandle x = FloatTensor({}, {-1e30F}, context);
  TensorHandle near_end = FloatTensor({}, {18}, context);
  ModelHandle model = MakeModel(CountingModel(20), context);
};

TEST_CASE_FIXTURE(Endless, "a cancelled run leaves its state invalid, and fails no other call") {
  Check(rmlCancelModel(model));
  CHECK(Map(x) == RML_OK);
  CheckRefused(rmlInfer(model), RML_ERROR_MODEL_NOT_READY, {"cancelled", "rmlResetModelStates"});
  Check(rmlSetModelInput(model, "x", near_end));
  CHECK(Contents(InferResult(model)) == Floats{20});
}

TEST_CASE_FIXTURE(Endless,
                  "a map from the log's callback is refused where it would wait for ever") {
  struct Attempt {
    rml_tensor tensor;
    rml_status status = RML_OK;
  } attempt{x};
  rmlSetLoggingEnabled(RML_TRUE);
  rmlSetLogCallback(
      [](rml_severity /*severity*/, const char* /*message*/, void* user_data) {
        Attempt& ours = *static_cast<Attempt*>(user_data);
        ours.status = Map(ours.tensor);
      },
      &attempt);
  rmlInfer(nullptr);
  CHECK(attempt.status == RML_ERROR_BAD_PARAMETER);
  Check(rmlCancelModel(model));
  Check(Map(x));
  rmlInfer(nullptr);
  CHECK(attempt.status == RML_OK);
  rmlSetLogCallback(nullptr, nullptr);
}

TEST_CASE("a call that waits for another model's run can be cancelled") {
  const TensorHandle x = FloatTensor({}, {-1e30F});
  const ModelHandle endless = MakeModel(CountingModel(20));
  const ModelHandle waiting = MakeModel(CountingModel(20));
  Bind(endless, x, MakeTensor({}));
  Bind(waiting, MakeTensor({}), x);
  Check(rmlSubmitModel(endless, nullptr));
  std::future<rml_status> call = std::async(std::launch::async, [&] { return rmlInfer(waiting); });
  while (call.wait_for(std::chrono::milliseconds(1)) != std::future_status::ready) {
    Check(rmlCancelModel(waiting));
  }
  CHECK(call.get() == RML_ERROR_CANCELLED);
  Check(rmlCancelModel(endless));
}

TEST_SUITE_END();

}  // namespace
}  // namespace radeonml::testing
