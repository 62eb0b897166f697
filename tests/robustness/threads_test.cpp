#include <fmt/format.h>

#include <atomic>
#include <chrono>
#include <future>
#include <thread>

#include "robustness/support.h"

namespace radeonml::testing {
namespace {

using namespace std::chrono_literals;

template <typename Body>
void OnThreads(int count, const Body& body) {
  std::vector<std::future<void>> threads;
  threads.reserve(count);
  for (int i = 0; i < count; ++i) threads.push_back(std::async(std::launch::async, body, i));
  for (std::future<void>& thread : threads) thread.get();
}

/// Runs, and cancels from this thread until the run returns.
rml_status Cancelled(rml_model model) {
  std::future<rml_status> run = std::async(std::launch::async, rmlInfer, model);
  const auto start = std::chrono::steady_clock::now();
  while (run.wait_for(100ms) == std::future_status::timeout) Check(rmlCancelModel(model));
  CHECK(std::chrono::steady_clock::now() - start < 20s);
  return run.get();
}

TEST_CASE("different models on one context load, run, fail and go from different threads") {
  const ContextHandle context = NewContext();
  OnThreads(4, [&](int thread) {
    const std::string bytes = SerializeSyntax(
        fmt::format("(float[N] x) => (y) <float k = {{{}}}> {{ a = Mul(x, k)  y = ReduceSum(a) }}",
                    thread % 3));
    for (int round = 2; round < 12; ++round) {
      LoadAndRun(context);
      const ModelHandle model = Load(context, bytes);
      CHECK(rmlInfer(model) == RML_ERROR_MODEL_NOT_READY);
      Bind(context, model, Floats(round, 1));
      CHECK(Infer(model) == Floats{static_cast<float>(round * (thread % 3))});
    }
  });
  CHECK(LiveBytes(context) == 0);
}

TEST_CASE("runs are submitted to one context from different threads") {
  const ContextHandle context = NewContext();
  OnThreads(3, [&](int /*thread*/) {
    const ModelHandle dynamic = Load(context, SampleModel());
    Bind(context, dynamic, {1, 0, -2, 1});
    for (int round = 0; round < 5; ++round) {
      Check(rmlSubmitModel(dynamic, nullptr));
      SubmitWithState(context);
    }
    CHECK(Infer(dynamic) == Floats{20, 20, 10});
  });
}

TEST_CASE("calls on one model take turns") {
  const ContextHandle context = NewContext();
  const ModelHandle model = Load(context, SerializeSyntax("(float[N] x) => (y) { y = Neg(x) }"));
  Bind(context, model, {1});
  OnThreads(4, [&](int thread) {
    for (int round = 0; round < 50; ++round) {
      Bind(context, model, Floats(thread + 1, static_cast<float>(thread + 1)));
      const Floats y = Infer(model);  // Of this thread's input or of another's, but never of both.
      CHECK(y == Floats(y.size(), -static_cast<float>(y.size())));
    }
  });
}

TEST_CASE("contexts come and go on different threads, while the log changes hands") {
  std::atomic<int> messages = 0;
  OnThreads(3, [&](int /*thread*/) {
    const auto context = ContextHandle::From(rmlCreateDefaultContext, nullptr);
    rmlSetLogCallback(
        [](rml_severity, const char*, void* count) { ++*static_cast<std::atomic<int>*>(count); },
        &messages);
    rmlSetLoggingEnabled(RML_TRUE);
    LoadAndRun(context);
  });
  rmlSetLogCallback(nullptr, nullptr);
  CHECK(messages == 3);
}

TEST_CASE("an endless loop is cancelled, and the model then runs") {
  const ContextHandle context = NewContext();
  const ModelHandle model = Load(context, SerializeSyntax(R"((float[1] x) => (y)
      <bool go = {1}, float[1] one = {1}> { y = Loop<body = step (int64 i, bool c, float[1] v)
      => (bool[1] more, float[1] next) { next = Sub(v, one)  more = Cast<to = 9>(next) }>(, go, x) })"));
  Bind(context, model, {0.5});
  CHECK(Cancelled(model) == RML_ERROR_CANCELLED);
  Check(rmlCancelModel(model));  // With no call in progress, it does nothing.
  Bind(context, model, {3});
  CHECK(Infer(model) == Floats{0});
}

TEST_CASE("one long product is cancelled in the middle") {
  const ContextHandle context = NewContext();
  // A CUDA graph runs to its end.
  const std::string selector = Get<rml_device_info>(rmlGetContextDeviceInfo, context).selector;
  const rml_context_options options{sizeof options,
                                    selector.starts_with("cuda") ? "host" : selector.c_str()};
  const auto own = ContextHandle::From(rmlCreateContext, &options);
  std::string nodes = "column = Unsqueeze(x, one)  m0 = Mul(column, x) ";
  for (int i = 0; i < 400; ++i) nodes += fmt::format("m{} = MatMul(m{}, m{}) ", i + 1, i, i);
  const ModelHandle model =
      Load(own, SerializeSyntax("(float[N] x) => (y) <int64[1] one = {1}> { " + nodes +
                                "y = ReduceSum(m400) }"));
  Bind(own, model, Floats(2048, 0));
  Check(rmlPrepareModel(model));
  CHECK(Cancelled(model) == RML_ERROR_CANCELLED);
  Bind(own, model, {0.5, 0.5});
  CHECK(Infer(model) == Floats{0});
}

}  // namespace
}  // namespace radeonml::testing
