#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>

#include "base/dtype.h"

namespace radeonml {

/// One element, widened to 64 bits. Its type is stored elsewhere and says how to read it: a float
/// is a double, a signed integer is sign-extended, a bool is 0 or 1.
struct Scalar {
  uint64_t bits = 0;

  static Scalar FromInt(int64_t value) { return {static_cast<uint64_t>(value)}; }
  static Scalar FromFloat(double value) { return {std::bit_cast<uint64_t>(value)}; }
  int64_t AsInt() const { return static_cast<int64_t>(bits); }
  double AsFloat() const { return std::bit_cast<double>(bits); }
  bool operator==(const Scalar&) const = default;
};

/// Convert between a scalar of a computable type and its stored bits. Encoding rounds a float to
/// the nearest, ties to even, and wraps an integer.
Scalar Decode(DType dtype, uint64_t stored);
uint64_t Encode(DType dtype, Scalar value);

/// Reads or writes element `index` of an array of a computable type.
Scalar LoadScalar(DType dtype, const std::byte* array, int64_t index);
void StoreScalar(DType dtype, std::byte* array, int64_t index, Scalar value);

/// Reads the code of element `index` from an array of a type of up to 8 bits, in which the lowest
/// bits come first.
int LoadCode(DType dtype, const std::byte* array, int64_t index);
/// Writes one to an array whose bits are still 0 there.
void StoreCode(DType dtype, std::byte* array, int64_t index, int code);

/// ONNX's Cast. Where ONNX leaves it open, a float saturates to the range of the integer type and
/// NaN becomes 0, as on every device.
Scalar Convert(Scalar value, DType from, DType to);

}  // namespace radeonml
