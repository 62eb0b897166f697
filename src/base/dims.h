#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "base/dtype.h"

namespace radeonml {

/// A concrete shape.
using Dims = std::vector<int64_t>;

/// Size arithmetic. Each throws `kOutOfMemory` if the result does not fit in 63 bits, and
/// `kBadParameter` for a negative dimension.
int64_t CheckedAdd(int64_t a, int64_t b);
int64_t CheckedMul(int64_t a, int64_t b);
int64_t ElementCount(std::span<const int64_t> dims);
/// Elements narrower than a byte are packed, as in ONNX. Strings take none.
size_t ByteSize(DType dtype, std::span<const int64_t> dims);

constexpr int64_t CeilDiv(int64_t a, int64_t b) { return (a + b - 1) / b; }
constexpr int64_t RoundUp(int64_t a, int64_t multiple) { return CeilDiv(a, multiple) * multiple; }

/// "float32[1, 64, 40, 40]"
std::string Describe(DType dtype, std::span<const int64_t> dims);

}  // namespace radeonml
