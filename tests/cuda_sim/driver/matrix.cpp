#include "driver/matrix.h"

#include <immintrin.h>

#include <bit>
#include <cstring>

#include "driver/memory.h"

namespace cuda_sim {
namespace {

using enum WarpInstruction::Operands;

/// Element `i` of a register. The first is lowest.
template <WarpInstruction::Operands kOperands>
float Element(unsigned bits, unsigned i) {
  switch (kOperands) {
    case kFloat16: return _cvtsh_ss(static_cast<uint16_t>(bits >> (i * 16)));
    case kBFloat16: return std::bit_cast<float>(bits >> (i * 16) << 16U);
    case kTensorFloat32: return std::bit_cast<float>(bits & ~0x1FFFU);
    default: return static_cast<int8_t>(bits >> (i * 8));
  }
}

template <WarpInstruction::Operands kOperands, unsigned kDepth>
void Multiply(const Lanes& lanes) {
  constexpr unsigned kInRegister = kOperands == kInt8 ? 4 : kOperands == kTensorFloat32 ? 1 : 2;
  float a[16][kDepth], b[kDepth][8], c[16][8];
  for (unsigned lane = 0; lane < kWarpSize; lane++) {
    const WarpInstruction& part = *lanes[lane];
    const unsigned group = lane >> 2U, pair = lane % 4 * 2;
#pragma GCC unroll 8
    for (unsigned i = 0; i < kDepth / 4; i++) {
      const unsigned word = i / kInRegister, element = i % kInRegister;
      const unsigned k = (word * 4 + lane % 4) * kInRegister + element;
      a[group][k] = Element<kOperands>(part.a[2 * word], element);
      a[group + 8][k] = Element<kOperands>(part.a[2 * word + 1], element);
      b[k][group] = Element<kOperands>(part.b[word], element);
    }
#pragma GCC unroll 4
    for (unsigned i = 0; i < 4; i++) c[i < 2 ? group : group + 8][pair + (i & 1U)] = part.c[i];
  }
  // The manual leaves the order and the rounding of the sum open.
  for (unsigned k = 0; k < kDepth; k++) {
    for (unsigned row = 0; row < 16; row++) {
      for (unsigned column = 0; column < 8; column++) c[row][column] += a[row][k] * b[k][column];
    }
  }
  for (unsigned lane = 0; lane < kWarpSize; lane++) {
    const unsigned group = lane >> 2U, pair = lane % 4 * 2;
#pragma GCC unroll 4
    for (unsigned i = 0; i < 4; i++) {
      lanes[lane]->c[i] = c[i < 2 ? group : group + 8][pair + (i & 1U)];
    }
  }
}

}  // namespace

void LoadMatrix(const Rows& rows, bool transposed, const Lanes& lanes, unsigned index) {
  uint16_t matrix[8][8];
  for (unsigned row = 0; row < 8; row++) std::memcpy(matrix[row], Pointer(rows[row]), 16);
  // Four consecutive lanes get a row, or with .trans a column.
  for (unsigned lane = 0; lane < kWarpSize; lane++) {
    const unsigned line = lane / 4, first = lane % 4 * 2;
    const unsigned low = transposed ? matrix[first][line] : matrix[line][first];
    const unsigned high = transposed ? matrix[first + 1][line] : matrix[line][first + 1];
    lanes[lane]->loaded[index] = high << 16U | low;
  }
}

bool HasBankConflict(const Rows& rows) {
  // There are 32 banks of 4 bytes, so a row takes one of eight sets of them.
  Rows row_in_set{};
  for (const Address row : rows) {
    Address& other = row_in_set[row / 16 % 8];
    if (other != 0 && other != row) return true;
    other = row;
  }
  return false;
}

void MultiplyMatrices(const Lanes& lanes) {
  switch (lanes[0]->operands) {
    case kFloat16:
      return lanes[0]->count == 8 ? Multiply<kFloat16, 8>(lanes) : Multiply<kFloat16, 16>(lanes);
    case kBFloat16: return Multiply<kBFloat16, 16>(lanes);
    case kTensorFloat32: return Multiply<kTensorFloat32, 8>(lanes);
    case kInt8: return Multiply<kInt8, 32>(lanes);
  }
}

}  // namespace cuda_sim
