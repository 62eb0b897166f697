#include "base/scalar.h"

#include <doctest/doctest.h>

#include <cmath>
#include <limits>

namespace radeonml {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

uint64_t Half(double value) { return Encode(DType::kFloat16, Scalar::FromFloat(value)); }
uint64_t Brain(double value) { return Encode(DType::kBFloat16, Scalar::FromFloat(value)); }
Scalar FromFloat(double value, DType to) {
  return Convert(Scalar::FromFloat(value), DType::kFloat64, to);
}
Scalar FromInt(int64_t value, DType to) {
  return Convert(Scalar::FromInt(value), DType::kInt64, to);
}

TEST_CASE("float16 rounds to the nearest, ties to even") {
  CHECK(Half(1) == 0x3C00);
  CHECK(Half(-0.0) == 0x8000);
  CHECK(Half(0.1) == 0x2E66);
  CHECK(Half(1 + 0x1p-11) == 0x3C00);
  CHECK(Half(1 + 0x3p-11) == 0x3C02);
  CHECK(Half(1 + 0x1p-11 + 0x1p-40) == 0x3C01);  // Rounding through float32 would lose the excess.
}

TEST_CASE("float16 overflows to infinity and underflows gradually") {
  CHECK(Half(65519.99) == 0x7BFF);
  CHECK(Half(65520) == 0x7C00);
  CHECK(Half(-kInfinity) == 0xFC00);
  CHECK(Half(0x1p-24) == 1);
  CHECK(Half(0x1p-25) == 0);
  CHECK(Half(0x1.01p-25) == 1);
  CHECK(Half(0x1.FFEp-15) == 0x0400);
  CHECK(Decode(DType::kFloat16, 0x03FF).AsFloat() == 1023 * 0x1p-24);
}

TEST_CASE("bfloat16 rounds to the nearest, ties to even") {
  CHECK(Brain(1 + 0x1p-8) == 0x3F80);
  CHECK(Brain(1 + 0x3p-8) == 0x3F82);
  CHECK(Brain(3.14159265) == 0x4049);
  CHECK(Brain(std::numeric_limits<float>::max()) == 0x7F80);
  CHECK(Brain(0x1p-133) == 1);
}

TEST_CASE("every 16-bit float survives decoding and encoding, and NaN stays NaN") {
  for (const DType dtype : {DType::kFloat16, DType::kBFloat16}) {
    int changed = 0;
    int nans = 0;
    for (uint64_t bits = 0; bits <= 0xFFFF; ++bits) {
      const Scalar value = Decode(dtype, bits);
      nans += std::isnan(value.AsFloat());
      changed += !std::isnan(value.AsFloat()) && Encode(dtype, value) != bits;
    }
    CHECK(changed == 0);
    CHECK(nans == (dtype == DType::kFloat16 ? 2 * 1023 : 2 * 127));
    CHECK(std::isnan(FromFloat(kNan, dtype).AsFloat()));
  }
}

TEST_CASE("a float converts to an integer by truncating and saturating") {
  CHECK(FromFloat(-2.9, DType::kInt32).AsInt() == -2);
  CHECK(FromFloat(300, DType::kInt8).AsInt() == 127);
  CHECK(FromFloat(-1, DType::kUInt8).AsInt() == 0);
  CHECK(FromFloat(kNan, DType::kInt32).AsInt() == 0);
  CHECK(FromFloat(-kInfinity, DType::kInt64).AsInt() == std::numeric_limits<int64_t>::min());
  CHECK(FromFloat(0x1p64, DType::kUInt64).bits == std::numeric_limits<uint64_t>::max());
}

TEST_CASE("an integer wraps into a narrower one, and rounds once into a float") {
  CHECK(FromInt(200, DType::kInt8).AsInt() == -56);
  CHECK(FromInt(-1, DType::kUInt16).AsInt() == 65535);
  CHECK(FromInt((1LL << 60) + (1LL << 36) + 1, DType::kFloat32).AsFloat() == 0x1.000002p60);
}

TEST_CASE("all but zero converts to true") {
  CHECK(FromInt(256, DType::kBool).bits == 1);
  CHECK(FromFloat(kNan, DType::kBool).bits == 1);
  CHECK(FromFloat(-0.0, DType::kBool).bits == 0);
}

}  // namespace
}  // namespace radeonml
