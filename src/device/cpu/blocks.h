// Moving a block between memory and a register.
#pragma once

#include <cstdint>

#include "device/cpu/simd.h"

namespace radeonml::device::cpu {

/// Where a block's elements lie in a tensor. Offsets count elements, and wrap.
struct Block {
  struct Side {
    int64_t length = 1;
    uint64_t stride = 0;
    const uint64_t* offsets = nullptr;  ///< In place of the stride.
    int64_t offsets_pitch = 0;          ///< In elements, if each row has its own.
  };

  std::byte* tensor = nullptr;
  uint64_t count = 0;  ///< Of the tensor's elements.
  int bytes = 0;       ///< Of each.
  uint64_t base = 0;
  Side row;
  Side column;

  bool HasWholeRows() const {
    return column.offsets == nullptr && (column.stride == 1 || column.length == 1);
  }
  /// Whether it can be described by a pointer and a pitch.
  bool IsRectangle() const { return HasWholeRows() && row.offsets == nullptr; }
  uint64_t StartOf(int64_t i) const {
    return base + (row.offsets != nullptr ? row.offsets[i] : i * row.stride);
  }
  /// Whether so many elements from `first` lie in the tensor.
  bool Contains(uint64_t first, uint64_t length) const {
    return first < count && length <= count - first;
  }
};

/// Elements outside the tensor become 0.
void Gather(const Block& block, std::byte* rows, int64_t pitch);
/// With a guard, it stores only the elements for which that holds.
void Scatter(const Operand& values, const Block& block, const Operand* guard);

}  // namespace radeonml::device::cpu
