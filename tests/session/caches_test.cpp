// What a model keeps from run to run is bounded.

#include <doctest/doctest.h>

#include "ir/guards.h"
#include "session/harness.h"

namespace radeonml::session {
namespace {

/// One that computes nothing, and admits only `size` as its symbol.
std::shared_ptr<Segment> SegmentFor(int64_t size, size_t host_bytes) {
  compile::Segment planned{.host_bytes = host_bytes};
  planned.plan.guards = {ir::Symbol(0, DType::kInt64, Scalar::FromInt(size))};
  return std::make_shared<Segment>(std::move(planned), graph::CheckedModel());
}

bool Has(SegmentCache& cache, const Digest& key, int64_t size) {
  const Scalar symbol = Scalar::FromInt(size);
  return cache.Find(key, {&symbol, 1}) != nullptr;
}

TEST_CASE("the least recently used plans go when they take too many bytes") {
  SegmentCache cache;
  for (uint64_t key = 0; key < 4; ++key)
    cache.Insert({key}, SegmentFor(7, SegmentCache::kMostBytes / 4), 1);
  CHECK(Has(cache, {0}, 7));
  cache.Insert({4}, SegmentFor(7, SegmentCache::kMostBytes / 4), 1);
  CHECK(Has(cache, {0}, 7));
  CHECK_FALSE(Has(cache, {1}, 7));
  CHECK(Has(cache, {2}, 7));

  cache.Insert({5}, SegmentFor(7, 2 * SegmentCache::kMostBytes), 1);
  CHECK(Has(cache, {5}, 7));
  CHECK_FALSE(Has(cache, {2}, 7));
}

TEST_CASE("a run that outgrows the cache keeps its start") {
  SegmentCache cache;
  for (uint64_t key = 0; key < 10; ++key) {
    const std::shared_ptr<Segment> segment = SegmentFor(7, SegmentCache::kMostBytes / 4);
    segment->last_walk = 1;
    cache.Insert({key}, segment, 1);
  }
  CHECK(Has(cache, {0}, 7));
  CHECK(Has(cache, {3}, 7));
  CHECK_FALSE(Has(cache, {4}, 7));
}

TEST_CASE("a point of a run keeps only so many alternatives") {
  SegmentCache cache;
  constexpr auto kMost = static_cast<int64_t>(SegmentCache::kMostAlternatives);
  for (int64_t size = 0; size <= kMost; ++size) cache.Insert({}, SegmentFor(size, 1), 1);
  CHECK_FALSE(Has(cache, {}, 0));
  CHECK(Has(cache, {}, 1));
  CHECK(Has(cache, {}, kMost));
}

TEST_CASE("recordings are kept for sizes that take turns, and old ones go") {
  Harness model("(float[N] x) => (y) { y = Neg(x) }");
  if (!model.context().runtime().has_kernels()) return;
  DeviceTensor x = model.Upload(Seeded(DType::kFloat32, {2000}));
  DeviceTensor y = model.Upload(Seeded(DType::kFloat32, {2000}));
  const auto recordings_for = [&](int64_t size) {
    const uint64_t before = model.counters().recordings;
    x.dims = y.dims = {size};
    DeviceValue output = y;
    model.RunInto(model.SignatureOf({{size}}), {&x, 1}, {&output, 1});
    return model.counters().recordings - before;
  };
  // Each size runs twice, since a long line of new ones is not kept.
  const auto settle = [&](int64_t size) { return recordings_for(size) + recordings_for(size); };
  for (int64_t size = 2; size < 50; ++size) REQUIRE(settle(size) == 1);
  for (int64_t size = 2; size < 50; ++size) REQUIRE(recordings_for(size) == 0);
  for (int64_t size = 50; size < 1000; ++size) settle(size);
  CHECK(settle(999) == 0);
  CHECK(settle(2) == 1);
}

TEST_CASE("many sizes that take turns are recorded by their second turn") {
  Harness model("(float[N] x) => (y) { y = Neg(x) }");
  DeviceTensor x = model.Upload(Seeded(DType::kFloat32, {100}));
  DeviceTensor y = model.Upload(Seeded(DType::kFloat32, {100}));
  const auto round = [&] {
    for (int64_t size = 2; size < 100; ++size) {
      x.dims = y.dims = {size};
      DeviceValue output = y;
      model.RunInto(model.SignatureOf({{size}}), {&x, 1}, {&output, 1});
    }
    return model.counters().recordings.load();
  };
  round();
  const uint64_t recordings = round();
  CHECK(round() == recordings);
}

TEST_CASE("sizes that change in every run build no CUDA graph") {
  Harness model("(float[N] x) => (y) { y = Neg(x) }");
  const uint64_t before = model.counters().recordings;
  for (int64_t size = 2; size < 100; ++size) {
    REQUIRE(model.Run({Floats({size}, std::vector<double>(size, 3))}).front().ToFloats().back() ==
            -3);
  }
  if (model.context().device().CanLaunch())
    CHECK(model.counters().recordings - before <= runtime::RecordingCache::kPatience);
}

TEST_CASE("weights that other sizes have packed go once they fill half of the device") {
  constexpr int64_t kSide = 128;
  constexpr uint64_t kWeightBytes = kSide * kSide * sizeof(float);
  // On a GPU, one row makes a reduction, and more make a GEMM. Each lays the weights out in its own
  // way.
  const std::string graph = fmt::format("(float[N,{}] x) => (y) <{}> {{ y = MatMul(x, w) }}", kSide,
                                        Weights("w", {kSide, kSide}));
  const auto plans_to_return = [&](uint64_t memory_bytes) {
    Harness model(graph, {.memory_bytes = memory_bytes});
    const auto run = [&](int64_t rows) {
      return model.Run({Seeded(DType::kFloat32, {rows, kSide})}).front().ToFloats();
    };
    const std::vector<double> first = run(1);
    run(2);
    const uint64_t plans = model.context().plans;
    CHECK(run(1) == first);
    return model.context().plans - plans;
  };
  CHECK(plans_to_return(100 * kWeightBytes) == 0);
  const device::Backend backend = SharedDevice()->info().backend;
  const bool packs_twice = backend == device::Backend::kVulkan || backend == device::Backend::kCuda;
  CHECK(plans_to_return(3 * kWeightBytes) == (packs_twice ? 1 : 0));
}

}  // namespace
}  // namespace radeonml::session
