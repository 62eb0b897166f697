#include "executable/memory_plan.h"

#include <doctest/doctest.h>

#include <random>

namespace radeonml::executable {
namespace {

TEST_CASE("a chain needs room for two tensors") {
  std::vector<Lifetime> chain(50);
  for (size_t i = 0; i < chain.size(); ++i) chain[i] = {1024, i, i + 1};
  CHECK(PlanMemory(chain, 1 << 20).block_bytes == std::vector<size_t>{2048});
}

TEST_CASE("a tensor larger than a block gets one of its own") {
  const std::vector<Lifetime> lifetimes = {{512, 0, 1}, {4096, 0, 1}};
  CHECK(PlanMemory(lifetimes, 1024).block_bytes == std::vector<size_t>{4096, 512});
}

TEST_CASE("tensors that are alive together never overlap, and blocks keep their limit") {
  constexpr size_t kLargestBlock = 8192;
  for (unsigned seed = 0; seed < 200; ++seed) {
    std::mt19937 random(seed);
    std::vector<Lifetime> lifetimes(30);
    for (Lifetime& lifetime : lifetimes) {
      lifetime = {1 + random() % 5000, random() % 20};
      lifetime.last = lifetime.first + random() % 6;
    }
    const MemoryPlan plan = PlanMemory(lifetimes, kLargestBlock);
    CAPTURE(seed);
    for (size_t i = 0; i < lifetimes.size(); ++i) {
      const Placement& a = plan.placements[i];
      REQUIRE(a.offset % kScratchAlignment == 0);
      REQUIRE(a.offset + lifetimes[i].bytes <= plan.block_bytes.at(a.block));
      REQUIRE(plan.block_bytes[a.block] <= kLargestBlock);
      for (size_t j = 0; j < i; ++j) {
        const Placement& b = plan.placements[j];
        const bool coexist =
            lifetimes[i].first <= lifetimes[j].last && lifetimes[j].first <= lifetimes[i].last;
        const bool overlap = a.block == b.block && a.offset < b.offset + lifetimes[j].bytes &&
                             b.offset < a.offset + lifetimes[i].bytes;
        REQUIRE_FALSE((coexist && overlap));
      }
    }
  }
}

}  // namespace
}  // namespace radeonml::executable
