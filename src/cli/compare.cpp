#include "cli/compare.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <ranges>

namespace radeonml::cli {
namespace {

Tolerance Widened(Tolerance tolerance, DType dtype) {
  const auto at_least = [&](double rtol, double atol) {
    return Tolerance{std::max(tolerance.rtol, rtol), std::max(tolerance.atol, atol)};
  };
  if (dtype == DType::kFloat16) return at_least(0x1p-8, 0x1p-10);
  if (dtype == DType::kBFloat16) return at_least(0x1p-6, 0x1p-8);
  return tolerance;
}

bool IsClose(double actual, double expected, Tolerance tolerance) {
  if (std::isnan(expected)) return std::isnan(actual);
  if (std::isinf(expected)) return actual == expected;
  return std::abs(actual - expected) <= tolerance.atol + tolerance.rtol * std::abs(expected);
}

/// The same bytes in a type that has scalars. A bool counts as its byte, so that a 2 is not a 1.
HostTensor AsComputable(const HostTensor& tensor) {
  Dims dims = tensor.dims();
  DType dtype = tensor.dtype();
  if (dtype == DType::kComplex64 || dtype == DType::kComplex128) {
    dtype = dtype == DType::kComplex64 ? DType::kFloat32 : DType::kFloat64;
    dims.push_back(2);
  } else if (dtype == DType::kBool || !IsComputable(dtype)) {
    if (BitWidth(dtype) != 8) dims = {std::ssize(tensor.bytes())};
    dtype = DType::kUInt8;
  }
  return {dtype, dims, tensor.bytes(), nullptr};
}

std::string Format(const HostTensor& tensor, int64_t index) {
  const Scalar value = tensor.At(index);
  if (IsFloat(tensor.dtype())) return fmt::format("{:.8g}", value.AsFloat());
  return IsSigned(tensor.dtype()) ? fmt::to_string(value.AsInt()) : fmt::to_string(value.bits);
}

Dims Position(int64_t index, Dims dims) {
  for (int64_t& size : std::views::reverse(dims)) {
    const int64_t outer = index / size;
    size = index % size;
    index = outer;
  }
  return dims;
}

std::optional<std::string> ElementDifference(const HostTensor& actual, const HostTensor& expected,
                                             Tolerance tolerance) {
  const bool is_float = IsFloat(expected.dtype());
  const int64_t count = expected.count();
  int64_t first = 0;
  int64_t wrong = 0;
  for (int64_t i = 0; i < count; ++i) {
    const Scalar ours = actual.At(i);
    const Scalar right = expected.At(i);
    if (is_float ? IsClose(ours.AsFloat(), right.AsFloat(), tolerance) : ours == right) continue;
    if (wrong++ == 0) first = i;
  }
  if (wrong == 0) return std::nullopt;
  return fmt::format("{} of {} elements differ; [{}] is {}, expected {}", wrong, count,
                     fmt::join(Position(first, expected.dims()), ", "), Format(actual, first),
                     Format(expected, first));
}

}  // namespace

std::optional<std::string> Difference(const HostTensor& actual, const HostTensor& expected,
                                      Tolerance tolerance) {
  if (actual.dtype() != expected.dtype() || actual.dims() != expected.dims()) {
    return fmt::format("it is {}, expected {}", Describe(actual.dtype(), actual.dims()),
                       Describe(expected.dtype(), expected.dims()));
  }
  if (!std::ranges::equal(actual.strings(), expected.strings())) return "the strings differ";
  return ElementDifference(AsComputable(actual), AsComputable(expected),
                           Widened(tolerance, expected.dtype()));
}

}  // namespace radeonml::cli
