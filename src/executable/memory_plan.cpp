#include "executable/memory_plan.h"

#include <algorithm>
#include <functional>
#include <numeric>
#include <tuple>

#include "base/cancellation.h"
#include "base/dims.h"

namespace radeonml::executable {
namespace {

/// For each lifetime, those that overlap it.
std::vector<std::vector<size_t>> Overlaps(std::span<const Lifetime> lifetimes,
                                          std::vector<size_t> order) {
  std::ranges::stable_sort(order, {}, [&](size_t i) { return lifetimes[i].first; });
  std::vector<std::vector<size_t>> overlaps(lifetimes.size());
  std::vector<size_t> alive;
  for (const size_t i : order) {
    std::erase_if(alive, [&](size_t other) { return lifetimes[other].last < lifetimes[i].first; });
    for (const size_t other : alive) overlaps[other].push_back(i);
    overlaps[i] = alive;
    alive.push_back(i);
  }
  return overlaps;
}

MemoryPlan Apart(std::span<const Lifetime> lifetimes) {
  MemoryPlan plan;
  for (const Lifetime& lifetime : lifetimes) {
    plan.placements.push_back({plan.block_bytes.size(), 0});
    plan.block_bytes.push_back(lifetime.bytes);
  }
  return plan;
}

}  // namespace

// Greedy by size: the largest tensors are placed first, each in the lowest gap that holds it.
MemoryPlan PlanMemory(std::span<const Lifetime> lifetimes, size_t largest_block) {
  if (largest_block == 0) return Apart(lifetimes);
  std::vector<size_t> order(lifetimes.size());
  std::iota(order.begin(), order.end(), 0);
  std::vector<std::vector<size_t>> overlaps = Overlaps(lifetimes, order);
  const auto size_of = [&](size_t i) -> size_t {
    return RoundUp(static_cast<int64_t>(lifetimes[i].bytes), kScratchAlignment);
  };
  std::ranges::stable_sort(order, std::greater{}, size_of);

  MemoryPlan plan{.placements = std::vector<Placement>(lifetimes.size())};
  std::vector<bool> is_placed(lifetimes.size());
  for (const size_t i : order) {
    ThrowIfCancelled();
    std::vector<size_t>& obstacles = overlaps[i];
    std::erase_if(obstacles, [&](size_t other) { return !is_placed[other]; });
    std::ranges::sort(obstacles, {}, [&](size_t other) {
      return std::tie(plan.placements[other].block, plan.placements[other].offset);
    });

    Placement place;
    for (const size_t other : obstacles) {
      const Placement& taken = plan.placements[other];
      if (taken.block < place.block) continue;
      if (taken.block > place.block || place.offset + size_of(i) <= taken.offset) break;
      place.offset = std::max(place.offset, taken.offset + size_of(other));
      if (place.offset + size_of(i) > largest_block) place = {place.block + 1, 0};
    }
    plan.placements[i] = place;
    is_placed[i] = true;
    plan.block_bytes.resize(std::max(plan.block_bytes.size(), place.block + 1));
    plan.block_bytes[place.block] =
        std::max(plan.block_bytes[place.block], place.offset + size_of(i));
  }
  return plan;
}

}  // namespace radeonml::executable
