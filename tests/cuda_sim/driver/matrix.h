// The matrix instructions, from the PTX manual's "Matrix fragments for mma.m16n8k8", "Matrix
// fragments for mma.m16n8k16 with floating point type" and "Warp-level matrix load instruction".
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "program/link.h"

namespace cuda_sim {

inline constexpr unsigned kWarpSize = 32;

/// Each lane's part in an instruction. Null for a lane that has none.
using Lanes = std::array<WarpInstruction*, kWarpSize>;

/// The addresses of the eight 16-byte rows of a matrix.
using Rows = std::array<Address, 8>;

/// Loads one matrix into register `index` of every lane.
void LoadMatrix(const Rows& rows, bool transposed, const Lanes& lanes, unsigned index);

/// Whether two different rows lie in the same banks of shared memory.
bool HasBankConflict(const Rows& rows);

/// c += a * b
void MultiplyMatrices(const Lanes& lanes);

}  // namespace cuda_sim
