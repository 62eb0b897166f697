// A steady frame replays its recording, however it is sent and however many are in flight.
#include <dlfcn.h>

#include <functional>
#include <span>

#include "cuda_sim/controls.h"
#include "interop/support.h"

namespace radeonml::testing {
namespace {

constexpr int kFrames = 100;

struct Replaying {
  uint64_t Recordings() const {
    return Get<rml_counters>(rmlGetContextCounters, context).recordings;
  }

  /// Submits that many frames, waits for none, and checks that all but two only replay.
  void CheckReplays(const std::function<RunHandle(int frame)>& submit, int frames = kFrames) {
    for (int i = 0; i < 2; ++i) runs.push_back(submit(i));
    const uint64_t recordings = Recordings();
    const auto stalls = Stalls(context);
    const int graphs = StandInCalls("cuGraphLaunch");
    const int kernels = StandInCalls("cuLaunchKernel");
    for (int i = 2; i < frames; ++i) runs.push_back(submit(i));
    CHECK(Recordings() == recordings);
    CHECK(Stalls(context) == stalls);
    if (graphs >= 0) CHECK(StandInCalls("cuGraphLaunch") == graphs + frames - 2);
    CHECK(StandInCalls("cuLaunchKernel") == kernels);
  }

  /// -1 on any other driver.
  int StandInCalls(const char* function) const {
    if (!IsOn(context, "cuda")) return -1;
    void* driver = dlopen("libcuda.so.1", RTLD_NOW);
    const auto calls = reinterpret_cast<decltype(&cudaSimCalls)>(dlsym(driver, "cudaSimCalls"));
    return calls != nullptr ? calls(function) : -1;
  }

  static RunHandle Submit(rml_model model) { return RunHandle::From(rmlSubmitModel, model); }
  static rml_status Wait(rml_run run) { return rmlWaitForRun(run, RML_FOREVER, nullptr); }

  ContextHandle context = ContextHandle::From(rmlCreateDefaultContext, nullptr);
  std::vector<RunHandle> runs;
};

struct Gathering : Replaying {
  Gathering() { Bind(model, FloatTensor({4}, {5, 6, 7, 8}, context), y); }

  /// Odd frames have a bad index.
  RunHandle Frame(size_t number) const {
    Check(rmlSetModelInput(model, "at", indices[number % 2]));
    return Submit(model);
  }

  void CheckOddFramesFailed() const {
    for (size_t i = 0; i < runs.size(); ++i) {
      CHECK(Wait(runs[i]) == (i % 2 == 0 ? RML_OK : RML_ERROR_BAD_PARAMETER));
    }
  }

  ModelHandle model = MakeModel(GatherModel(), context);
  TensorHandle y = MakeTensor({1}, RML_ELEMENT_FLOAT32, context);
  std::array<TensorHandle, 2> indices = {IndexTensor(2, context), IndexTensor(4, context)};
};

TEST_SUITE_BEGIN("queue");

TEST_CASE_FIXTURE(Gathering, "frames in flight share a recording, but each has its own fault") {
  CheckReplays([&](int frame) { return Frame(frame); });
  CheckOddFramesFailed();
}

TEST_CASE_FIXTURE(Gathering, "a run keeps its fault however many others follow it") {
  for (size_t i = 0; i < 600; ++i) runs.push_back(Frame(i));
  CheckOddFramesFailed();
}

TEST_CASE_FIXTURE(Gathering,
                  "released runs give their slots back, and a blocking run shares them") {
  for (const int frame : {0, 1}) Wait(Frame(frame));
  const uint64_t recordings = Recordings();
  for (size_t i = 0; i < 600; ++i) {
    const rml_status expected = i % 2 == 0 ? RML_OK : RML_ERROR_BAD_PARAMETER;
    CHECK(Wait(Frame(i)) == expected);
    if (i % 7 == 0) CHECK(rmlInfer(model) == expected);
  }
  CHECK(Recordings() == recordings);
}

TEST_CASE_FIXTURE(Replaying, "frames of a model with a state replay") {
  const ModelHandle model = MakeModel(GatheringSumModel(), context);
  const TensorHandle total = MakeTensor({1}, RML_ELEMENT_FLOAT32, context);
  Bind(model, FloatTensor({4}, {5, 6, 7, 8}, context), total);
  Check(rmlSetModelInput(model, "at", IndexTensor(0, context)));
  Check(rmlTieModelState(model, "total", "before"));
  CheckReplays([&](int /*frame*/) { return Submit(model); });
  CHECK(Contents(total) == Floats{5 * kFrames});
}

TEST_CASE_FIXTURE(Replaying,
                  "frames with a requested output replay, and spare a result that is held") {
  const ModelHandle model = MakeModel(DoublingModel(), context);
  Check(rmlSetModelInput(model, "x", FloatTensor({1}, {3}, context)));
  Check(rmlRequestModelOutput(model, nullptr));
  CheckReplays([&](int /*frame*/) { return Submit(model); });
  const auto held = TensorHandle::From(rmlGetModelOutput, model, nullptr);
  Check(rmlSetModelInput(model, "x", FloatTensor({1}, {4}, context)));
  Check(rmlSubmitModel(model, nullptr));
  CHECK(Contents(TensorHandle::From(rmlGetModelOutput, model, nullptr)) == Floats{8});
  CHECK(Contents(held) == Floats{6});
}

TEST_CASE_FIXTURE(Replaying, "replayed frames draw new random numbers") {
  const ModelHandle model = MakeModel(RandomModel(), context);
  const std::array outputs = {MakeTensor({4}, RML_ELEMENT_FLOAT32, context),
                              MakeTensor({4}, RML_ELEMENT_FLOAT32, context)};
  const TensorHandle x = MakeTensor({4}, RML_ELEMENT_FLOAT32, context);
  CheckReplays([&](int frame) {
    Bind(model, x, outputs[frame % 2]);
    return Submit(model);
  });
  const Floats last = Contents(outputs[1]);
  Check(Wait(Submit(model)));
  CHECK(Contents(outputs[1]) != last);
}

/// The colour and the result each lie in a tensor that has room for gaps.
struct Denoising : Replaying {
  static constexpr uint32_t kSide = 8;
  static constexpr int64_t kCount = int64_t{3} * kSide * kSide;

  Denoising() {
    for (size_t i = 0; i < pixels.size(); ++i) pixels[i] = static_cast<float>(i * i % 23) / 8;
    Fill(from, pixels);
    color.tensor = from;
    output.tensor = to;
  }

  /// What the same frame gives from the host's memory.
  Floats Expected() {
    Floats result = Floats(2 * kCount);
    rml_image host_color = color;
    rml_image host_output = output;
    host_color.tensor = host_output.tensor = nullptr;
    host_color.data = pixels.data();
    host_output.data = result.data();
    rml_frame on_host = frame;
    on_host.color = &host_color;
    on_host.output = &host_output;
    Check(rmlRunFilter(filter, &on_host));
    return result;
  }

  Floats pixels = Floats(2 * kCount);
  FilterHandle filter = FilterHandle::From(rmlCreateDenoiser, context, nullptr);
  TensorHandle from = MakeTensor({2 * kCount}, RML_ELEMENT_FLOAT32, context);
  TensorHandle to = FloatTensor({2 * kCount}, Floats(2 * kCount), context);
  rml_image color{sizeof color, kSide, kSide};
  rml_image output{sizeof output, kSide, kSide};
  rml_frame frame{.struct_size = sizeof frame, .color = &color, .output = &output};
};

TEST_CASE_FIXTURE(Denoising, "frames of a filter replay, and equal those from the host's memory") {
  bool varies = false;
  SUBCASE("dense, in place") {}
  SUBCASE("dense, at an offset") { color.offset = output.offset = 48; }
  SUBCASE("misaligned") { color.offset = output.offset = 4; }
  SUBCASE("with gaps") { color.pixel_stride = output.pixel_stride = 16; }
  SUBCASE("each with another exposure") { varies = true; }
  const auto submit = [&](int number) {
    if (varies) frame.exposure = 1 + static_cast<float>(number);
    return RunHandle::From(rmlSubmitFilter, filter, &frame);
  };
  // The network is slow on the stand-in, and only frames that differ can run out of anything.
  CheckReplays(submit, varies ? kFrames : 6);
  for (const RunHandle& run : runs) Check(Wait(run));
  CHECK(Contents(to) == Expected());
}

TEST_CASE_FIXTURE(Denoising, "a filter compiles no copy for dense tensors, and may overwrite one") {
  const auto compilations = [&] {
    return Get<rml_counters>(rmlGetContextCounters, context).compilations;
  };
  const Floats expected = Expected();
  const uint64_t before = compilations();
  Check(rmlSubmitFilter(filter, &frame, nullptr));
  CHECK(Contents(to) == expected);
  CHECK(compilations() == before);

  output.tensor = from;
  Check(rmlSubmitFilter(filter, &frame, nullptr));
  CHECK(std::ranges::equal(std::span<const float>(Contents(from)).first(kCount),
                           std::span(expected).first(kCount)));
}

TEST_SUITE_END();

TEST_CASE_FIXTURE(Gathering, "faults stay with their runs after a call of the driver has failed" *
                                 doctest::test_suite("stand-in")) {
  const auto fail = reinterpret_cast<decltype(&cudaSimFail)>(
      dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cudaSimFail"));
  constexpr int kOutOfMemory = 2;
  for (const int frame : {0, 1}) runs.push_back(Frame(frame));
  // The first fails before the graph runs, and the second after it has.
  for (const char* function : {"cuGraphLaunch", "cuEventRecord"}) {
    const auto before = Get<rml_counters>(rmlGetContextCounters, context);
    fail(function, 1, kOutOfMemory);
    CHECK(rmlSubmitModel(model, nullptr) == RML_ERROR_OUT_OF_MEMORY);
    fail(function, 1, kOutOfMemory);
    CHECK(rmlInfer(model) == RML_ERROR_OUT_OF_MEMORY);
    for (const int frame : {0, 1}) runs.push_back(Frame(frame));
    CheckOddFramesFailed();
    CHECK(Get<rml_counters>(rmlGetContextCounters, context).allocations == before.allocations);
  }
}

}  // namespace
}  // namespace radeonml::testing
