#include "base/scalar.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

namespace radeonml {
namespace {

static_assert(std::endian::native == std::endian::little, "ONNX stores tensors little-endian");

/// A 16-bit IEEE-style format.
struct HalfFormat {
  int fraction_bits;
  int bias;

  uint64_t Infinity() const { return static_cast<uint64_t>(2 * bias + 1) << fraction_bits; }

  double Decode(uint64_t stored) const {
    const uint64_t magnitude = stored & 0x7FFFU;
    const uint64_t sign = (stored & 0x8000U) << 48U;
    if (magnitude > Infinity()) return std::numeric_limits<double>::quiet_NaN();
    if (magnitude == Infinity()) return std::bit_cast<double>(sign | 0x7FF0'0000'0000'0000U);
    // Copying the fields into a double leaves the exponent too small by the difference in bias.
    const auto rebias = std::bit_cast<double>(static_cast<uint64_t>(2046 - bias) << 52U);
    return std::bit_cast<double>(sign | magnitude << (52 - fraction_bits)) * rebias;
  }

  uint64_t Encode(double value) const {
    const uint64_t sign = std::signbit(value) ? 0x8000U : 0U;
    if (std::isnan(value)) return Infinity() | uint64_t{1} << (fraction_bits - 1);
    const auto bits = std::bit_cast<uint64_t>(std::fabs(value));
    const int exponent = static_cast<int>(bits >> 52U) - 1023;
    if (exponent > bias) return sign | Infinity();
    if (exponent < -bias - fraction_bits) return sign;
    const int stored_exponent = std::max(exponent, 1 - bias);
    const int dropped = 52 - fraction_bits + stored_exponent - exponent;
    const uint64_t significand = (bits & ((uint64_t{1} << 52U) - 1)) | uint64_t{1} << 52U;
    const uint64_t odd = (significand >> dropped) & 1U;
    const uint64_t rounded = (significand + (uint64_t{1} << (dropped - 1)) - 1 + odd) >> dropped;
    // The leading one, and any carry from rounding, add themselves to the exponent.
    return sign | ((static_cast<uint64_t>(stored_exponent + bias - 1) << fraction_bits) + rounded);
  }
};

constexpr HalfFormat kFloat16Format{.fraction_bits = 10, .bias = 15};
constexpr HalfFormat kBFloat16Format{.fraction_bits = 7, .bias = 127};

Scalar SaturateToInteger(double value, DType to) {
  if (std::isnan(value)) return {};
  const int value_bits = BitWidth(to) - (IsSigned(to) ? 1 : 0);
  const uint64_t highest = ~uint64_t{0} >> (64 - value_bits);
  const double limit = std::ldexp(1.0, value_bits);
  if (value >= limit) return {highest};
  if (!IsSigned(to)) return {value <= 0 ? 0 : static_cast<uint64_t>(value)};
  return value <= -limit ? Scalar{~highest} : Scalar::FromInt(static_cast<int64_t>(value));
}

template <typename Integer>
Scalar IntegerToFloat(Integer value, DType to) {
  // Going through a double would round twice.
  if (to == DType::kFloat32) return Scalar::FromFloat(static_cast<float>(value));
  return Decode(to, Encode(to, Scalar::FromFloat(static_cast<double>(value))));
}

}  // namespace

Scalar Decode(DType dtype, uint64_t stored) {
  switch (dtype) {
    case DType::kFloat32:
      return Scalar::FromFloat(std::bit_cast<float>(static_cast<uint32_t>(stored)));
    case DType::kFloat16: return Scalar::FromFloat(kFloat16Format.Decode(stored));
    case DType::kBFloat16: return Scalar::FromFloat(kBFloat16Format.Decode(stored));
    case DType::kBool: return {static_cast<uint8_t>(stored) != 0 ? 1U : 0U};
    case DType::kInt8: return Scalar::FromInt(static_cast<int8_t>(stored));
    case DType::kInt16: return Scalar::FromInt(static_cast<int16_t>(stored));
    case DType::kInt32: return Scalar::FromInt(static_cast<int32_t>(stored));
    case DType::kUInt8: return {static_cast<uint8_t>(stored)};
    case DType::kUInt16: return {static_cast<uint16_t>(stored)};
    case DType::kUInt32: return {static_cast<uint32_t>(stored)};
    default: return {stored};
  }
}

uint64_t Encode(DType dtype, Scalar value) {
  switch (dtype) {
    case DType::kFloat32: return std::bit_cast<uint32_t>(static_cast<float>(value.AsFloat()));
    case DType::kFloat16: return kFloat16Format.Encode(value.AsFloat());
    case DType::kBFloat16: return kBFloat16Format.Encode(value.AsFloat());
    default: return value.bits;
  }
}

Scalar LoadScalar(DType dtype, const std::byte* array, int64_t index) {
  const int size = BitWidth(dtype) / 8;
  uint64_t stored = 0;
  std::memcpy(&stored, array + index * size, size);
  return Decode(dtype, stored);
}

void StoreScalar(DType dtype, std::byte* array, int64_t index, Scalar value) {
  const int size = BitWidth(dtype) / 8;
  const uint64_t stored = Encode(dtype, value);
  std::memcpy(array + index * size, &stored, size);
}

int LoadCode(DType dtype, const std::byte* array, int64_t index) {
  const int bits = BitWidth(dtype);
  const int64_t first = index * bits;
  const int pair = std::to_integer<int>(array[first / 8]) |
                   (std::to_integer<int>(array[(first + bits - 1) / 8]) << 8);
  return (pair >> (first % 8)) & ((1 << bits) - 1);
}

void StoreCode(DType dtype, std::byte* array, int64_t index, int code) {
  const int bits = BitWidth(dtype);
  const int64_t first = index * bits;
  const int pair = (code & ((1 << bits) - 1)) << (first % 8);
  array[first / 8] |= static_cast<std::byte>(pair);
  array[(first + bits - 1) / 8] |= static_cast<std::byte>(pair >> 8);
}

Scalar Convert(Scalar value, DType from, DType to) {
  if (to == DType::kBool) {
    return {(IsFloat(from) ? value.AsFloat() != 0 : value.bits != 0) ? 1U : 0U};
  }
  if (IsFloat(from) && !IsFloat(to)) return SaturateToInteger(value.AsFloat(), to);
  if (!IsFloat(from) && IsFloat(to)) {
    return IsSigned(from) ? IntegerToFloat(value.AsInt(), to) : IntegerToFloat(value.bits, to);
  }
  return Decode(to, Encode(to, value));
}

}  // namespace radeonml
