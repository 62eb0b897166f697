#include "device/cpu/blocks.h"

#include <cstring>

namespace radeonml::device::cpu {
namespace {

template <size_t kBytes>
void GatherElements(
    const Block block, std::byte* rows,
    int64_t pitch) {  // NOLINT(performance-unnecessary-value-param): no store can alias a copy.
  const Block::Side& column = block.column;
  const bool is_short =
      column.offsets == nullptr && column.stride == 1 && column.length <= code::kLanes;
  for (int64_t row = 0; row < block.row.length; ++row, rows += pitch) {
    const uint64_t start = block.StartOf(row);
    // A copy of a fixed length needs no call, and a register's rows are padded to it.
    if (is_short && block.Contains(start, code::kLanes)) {
      std::memcpy(rows, block.tensor + start * kBytes, code::kLanes * kBytes);
      continue;
    }
    const bool is_inside = column.offsets == nullptr && block.Contains(start, 1) &&
                           block.Contains(start + (column.length - 1) * column.stride, 1);
    if (is_inside && column.stride == 1) {
      std::memcpy(rows, block.tensor + start * kBytes, column.length * kBytes);
    } else if (is_inside) {
      for (int64_t i = 0; i < column.length; ++i) {
        std::memcpy(rows + i * kBytes, block.tensor + (start + i * column.stride) * kBytes, kBytes);
      }
    } else {
      static constexpr std::array<std::byte, kBytes> kZero{};
      for (int64_t i = 0; i < column.length; ++i) {
        const uint64_t at =
            start + (column.offsets != nullptr ? column.offsets[row * column.offsets_pitch + i]
                                               : i * column.stride);
        std::memcpy(rows + i * kBytes, at < block.count ? block.tensor + at * kBytes : kZero.data(),
                    kBytes);
      }
    }
  }
}

template <size_t kBytes>
void ScatterElements(
    const Operand values, const Block block,
    const Operand* guard) {  // NOLINT(performance-unnecessary-value-param): as above.
  const Block::Side& column = block.column;
  for (int64_t row = 0; row < block.row.length; ++row) {
    const std::byte* from = values.data + row * values.pitch;
    const uint64_t start = block.StartOf(row);
    if (guard == nullptr && block.HasWholeRows()) {
      std::memmove(block.tensor + start * kBytes, from, column.length * kBytes);
    } else if (guard == nullptr && column.offsets == nullptr) {
      for (int64_t i = 0; i < column.length; ++i) {
        std::memcpy(block.tensor + (start + i * column.stride) * kBytes, from + i * kBytes, kBytes);
      }
    } else {
      const auto* holds = guard != nullptr
                              ? reinterpret_cast<const int32_t*>(guard->data + row * guard->pitch)
                              : nullptr;
      for (int64_t i = 0; i < column.length; ++i) {
        if (holds != nullptr && holds[guard->repeats ? 0 : i] == 0) continue;
        const uint64_t at =
            start + (column.offsets != nullptr ? column.offsets[row * column.offsets_pitch + i]
                                               : i * column.stride);
        std::memcpy(block.tensor + at * kBytes, from + i * kBytes, kBytes);
      }
    }
  }
}

}  // namespace

void Gather(const Block& block, std::byte* rows, int64_t pitch) {
  switch (block.bytes) {
    case 1: return GatherElements<1>(block, rows, pitch);
    case 2: return GatherElements<2>(block, rows, pitch);
    case 4: return GatherElements<4>(block, rows, pitch);
    default: return GatherElements<8>(block, rows, pitch);
  }
}

void Scatter(const Operand& values, const Block& block, const Operand* guard) {
  switch (block.bytes) {
    case 1: return ScatterElements<1>(values, block, guard);
    case 2: return ScatterElements<2>(values, block, guard);
    case 4: return ScatterElements<4>(values, block, guard);
    default: return ScatterElements<8>(values, block, guard);
  }
}

}  // namespace radeonml::device::cpu
