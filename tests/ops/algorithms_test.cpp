// How the long algorithms are planned. Their values are tested by the seeded cases.

#include <doctest/doctest.h>

#include <algorithm>
#include <functional>
#include <string>
#include <vector>

#include "session/harness.h"

namespace radeonml::session {
namespace {

using Inputs = std::function<std::vector<HostTensor>(int64_t size)>;

HostTensor Data(const Dims& dims) { return Seeded(DType::kFloat32, dims); }

/// The first size compiles all that the others need.
void CheckSharedKernels(const std::string& graph, const Dims& sizes, const Inputs& inputs) {
  Harness model(graph);
  model.Run(inputs(sizes.front()));
  const uint64_t compilations = model.counters().compilations;
  for (const int64_t size : sizes) {
    CAPTURE(size);
    model.Run(inputs(size));
    CHECK(model.counters().compilations == compilations);
  }
}

TEST_CASE("a new number of boxes compiles nothing") {
  CheckSharedKernels(R"((float[1,N,4] boxes, float[1,3,N] scores) => (y)
      <int64 most = {100}, float overlap = {0.5}> {
      y = NonMaxSuppression(boxes, scores, most, overlap) })",
                     {300, 9, 64, 1025}, [](int64_t count) {
                       return std::vector{Data({1, count, 4}), Data({1, 3, count})};
                     });
}

constexpr int64_t kClasses = 20;
constexpr const char* kDetector = R"((float[1,N,4] boxes, float[1,20,N] scores) => (y)
    <int64 most = {100}, float overlap = {0.5}, float least = {0.25}> {
    y = NonMaxSuppression(boxes, scores, most, overlap, least) })";

/// `count` boxes without area, of which `passing` score above the threshold in each class.
std::vector<HostTensor> Detections(int64_t count, int64_t passing) {
  std::vector<double> scores(kClasses * count);
  for (int64_t line = 0; line < kClasses; ++line) {
    std::fill_n(scores.begin() + line * count, passing, 1);
  }
  return {Floats({1, count, 4}, std::vector<double>(count * 4)),
          Floats({1, kClasses, count}, scores)};
}

uint64_t Workgroups(const PlanSummary& summary) {
  uint64_t total = 0;
  for (const StepSummary& step : summary.steps) total += step.groups;
  return total;
}

/// How many steps read or write a tensor of that size.
int64_t PassesOver(const PlanSummary& summary, uint64_t bytes) {
  return std::ranges::count_if(summary.steps,
                               [&](const StepSummary& step) { return step.bytes >= bytes; });
}

TEST_CASE("a new number of candidates compiles nothing") {
  CheckSharedKernels(kDetector, {300, 0, 1, 129, 900},
                     [](int64_t passing) { return Detections(1000, passing); });
}

TEST_CASE("suppression works in proportion to the boxes above the threshold") {
  Harness model(kDetector);
  const auto plan = [&](int64_t count, int64_t passing) {
    const Dims dims = model.Run(Detections(count, passing)).front().dims();
    CHECK(dims == Dims{kClasses * std::min<int64_t>(passing, 100), 3});
    return model.Summary();
  };
  const PlanSummary few = plan(10'000, 200);
  const PlanSummary many = plan(40'000, 200);
  const PlanSummary none = plan(40'000, 0);
  // One pass flags the candidates, and one fetches their scores.
  CHECK(PassesOver(many, sizeof(float) * kClasses * 40'000) == 2);
  CHECK(many.steps.size() == few.steps.size());
  // A few kernels have a thread for every 32 boxes, and the others do not grow at all.
  constexpr uint64_t kGroupsOfWords = kClasses * 30'000 / 32 / 128;
  CHECK(Workgroups(many) <= Workgroups(few) + 4 * kGroupsOfWords);
  CHECK(many.scratch_bytes < kClasses * 40'000);
  CHECK(none.steps.size() <= 8);
}

TEST_CASE("TopK of a few reads its keys once, and sorts few of them") {
  constexpr int64_t kLength = 50'000;
  for (const int64_t k : {1, 5, 50, 300}) {
    CAPTURE(k);
    Harness model("(float[1,N] x) => (y) <int64[1] k = {" + std::to_string(k) +
                  "}> { values, y = TopK(x, k) }");
    const PlanSummary summary = model.Planned({{1, kLength}});
    CHECK(summary.steps.size() <= (k == 1 ? 1 : 13));
    // The second only fetches the finalists.
    CHECK(PassesOver(summary, sizeof(float) * kLength) <= 2);
    // All the kernels together have fewer threads than there are keys.
    CHECK(Workgroups(summary) * 128 < kLength);
  }
}

TEST_CASE("a new length or k of a few compiles nothing") {
  CheckSharedKernels(
      "(float[1,N] x, int64[1] k) => (y, z) { y, z = TopK(x, k) }", {5000, 200, 801, 30'000},
      [](int64_t length) { return std::vector{Data({1, length}), Ints({1}, {length / 100})}; });
}

TEST_CASE("a new length of a transform compiles nothing") {
  const std::string graph = "(float[2,N,2] x) => (y) { y = DFT(x) }";
  const auto inputs = [](int64_t length) { return std::vector{Data({2, length, 2})}; };
  CheckSharedKernels(graph, {512, 100, 1001, 3000}, inputs);
  CheckSharedKernels(graph, {67, 134, 1009}, inputs);
}

TEST_CASE("the check knows that STFT is one-sided by default") {
  Harness model(R"((float[1,32,1] x, float[1,3,9,2] z) => (y) <int64 step = {8}, int64 n = {16}> {
    spectra = STFT(x, step, , n)  y = Add(spectra, z) })");
  CHECK(model.Run({Data({1, 32, 1}), Data({1, 3, 9, 2})}).front().dims() == Dims{1, 3, 9, 2});
}

TEST_CASE("a new order of matrices compiles nothing") {
  CheckSharedKernels("(float[N,N] x) => (y) { y = Det(x) }", {6, 4, 31},
                     [](int64_t order) { return std::vector{Data({order, order})}; });
}

}  // namespace
}  // namespace radeonml::session
