#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace radeonml::executable {

/// A tensor that only its plan sees, from the step that writes it to the last one that reads it.
struct Lifetime {
  size_t bytes = 0;
  size_t first = 0;
  size_t last = 0;
};

struct Placement {
  size_t block = 0;
  size_t offset = 0;
};

struct MemoryPlan {
  std::vector<Placement> placements;  ///< One for each lifetime.
  std::vector<size_t> block_bytes;
};

/// Every offset is a multiple of this.
constexpr size_t kScratchAlignment = 256;

/// Packs tensors into as little memory as it can, so that no two that are alive together overlap.
/// A block exceeds `largest_block` only to hold a single tensor that does. With 0, each
/// tensor has a block of exactly its size, for guards to surround.
MemoryPlan PlanMemory(std::span<const Lifetime> lifetimes, size_t largest_block);

}  // namespace radeonml::executable
