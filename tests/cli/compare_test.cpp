#include "cli/compare.h"

#include <doctest/doctest.h>

#include <cmath>
#include <vector>

namespace radeonml::cli {
namespace {

bool Passes(double actual, double expected, DType dtype = DType::kFloat32,
            Tolerance tolerance = {}) {
  return !Difference(HostTensor::FromFloats(dtype, {}, std::vector{actual}),
                     HostTensor::FromFloats(dtype, {}, std::vector{expected}), tolerance);
}

HostTensor Ints(Dims dims, const std::vector<int64_t>& values, DType dtype = DType::kInt64) {
  return HostTensor::FromInts(dtype, std::move(dims), values);
}

TEST_CASE("a float passes within atol plus rtol of the expected value") {
  CHECK(Passes(1000.9, 1000));
  CHECK_FALSE(Passes(1001.1, 1000));
  CHECK(Passes(9e-6, 0));
  CHECK_FALSE(Passes(2e-5, 0));
  CHECK(Passes(0.4, 0, DType::kFloat32, {.rtol = 0, .atol = 0.5}));
}

TEST_CASE("16-bit floats get what their precision needs") {
  CHECK(Passes(1028, 1024, DType::kFloat16));
  CHECK_FALSE(Passes(1029, 1024, DType::kFloat16));
  CHECK(Passes(130, 128, DType::kBFloat16));
  CHECK_FALSE(Passes(131, 128, DType::kBFloat16));
}

TEST_CASE("NaN and each infinity equal only themselves") {
  CHECK(Passes(NAN, NAN));
  CHECK(Passes(INFINITY, INFINITY));
  CHECK_FALSE(Passes(NAN, 1));
  CHECK_FALSE(Passes(1, NAN));
  CHECK_FALSE(Passes(1e30, INFINITY));
  CHECK_FALSE(Passes(-INFINITY, INFINITY));
}

TEST_CASE("integers, shapes and types must match exactly") {
  const int64_t big = int64_t{1} << 60;
  CHECK(Difference(Ints({2, 2}, {0, 0, big + 1, 1}), Ints({2, 2}, {0, 0, big, 0}), {}) ==
        "2 of 4 elements differ; [1, 0] is 1152921504606846977, expected 1152921504606846976");
  CHECK(Difference(Ints({1}, {1}), Ints({}, {1}), {}) == "it is int64[1], expected int64[]");
  CHECK(Difference(Ints({}, {1}, DType::kInt32), Ints({}, {1}), {}).has_value());
  const HostTensor untidy_true(DType::kBool, {}, std::vector{std::byte{255}});
  CHECK(Difference(untidy_true, Ints({}, {1}, DType::kBool), {}).has_value());
}

}  // namespace
}  // namespace radeonml::cli
