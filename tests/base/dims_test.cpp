#include "base/dims.h"

#include <doctest/doctest.h>

#include <limits>

#include "base/error.h"

namespace radeonml {
namespace {

constexpr int64_t kLargest = std::numeric_limits<int64_t>::max();

TEST_CASE("size arithmetic throws instead of overflowing") {
  CHECK(CheckedAdd(kLargest - 1, 1) == kLargest);
  CHECK_THROWS_AS(CheckedAdd(kLargest, 1), Error);
  CHECK(CheckedMul(1LL << 31, 1LL << 31) == 1LL << 62);
  CHECK_THROWS_AS(CheckedMul(1LL << 32, 1LL << 31), Error);
  CHECK_THROWS_AS(ByteSize(DType::kFloat64, Dims{1LL << 61}), Error);
}

TEST_CASE("a scalar has one element, and an empty tensor none however large its other axes") {
  CHECK(ElementCount(Dims{}) == 1);
  CHECK(ElementCount(Dims{kLargest, kLargest, 0}) == 0);
}

TEST_CASE("a negative dimension is named") {
  CHECK_THROWS_WITH(ElementCount(Dims{0, -1}), "the shape [0, -1] has a negative dimension");
}

TEST_CASE("elements narrower than a byte are packed") {
  CHECK(ByteSize(DType::kInt4, Dims{3}) == 2);
  CHECK(ByteSize(DType::kUInt2, Dims{5}) == 2);
  CHECK(ByteSize(DType::kComplex128, Dims{3}) == 48);
}

}  // namespace
}  // namespace radeonml
