#include "driver/matrix.h"

#include <immintrin.h>

#include <cstring>

#include "driver/memory.h"

namespace cuda_sim {
namespace {

/// Element `i` of a fragment: a register holds two, the first in its low half.
float Element(const unsigned* registers, unsigned i) {
  return _cvtsh_ss(static_cast<uint16_t>(registers[i / 2] >> (i % 2 * 16)));
}

template <unsigned kDepth>
void Multiply(const Lanes& lanes) {
  float a[16][kDepth], b[kDepth][8], c[16][8];
  for (unsigned lane = 0; lane < kWarpSize; lane++) {
    const WarpInstruction& part = *lanes[lane];
    const unsigned group = lane >> 2U, pair = lane % 4 * 2;
#pragma GCC unroll 8
    for (unsigned i = 0; i < kDepth / 2; i++) {
      const unsigned row = i < 2 || (4 <= i && i < 6) ? group : group + 8;
      a[row][pair + (i & 1U) + (i < 4 ? 0 : 8)] = Element(part.a, i);
    }
#pragma GCC unroll 4
    for (unsigned i = 0; i < kDepth / 4; i++) {
      b[pair + (i & 1U) + (i < 2 ? 0 : 8)][group] = Element(part.b, i);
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
  if (lanes[0]->count == 8) {
    Multiply<8>(lanes);
  } else {
    Multiply<16>(lanes);
  }
}

}  // namespace cuda_sim
