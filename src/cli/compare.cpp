#include "cli/compare.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>

namespace radeonml::cli {
namespace {

double DecodeFinite(int code, int width, int mantissa_bits, int bias) {
  const int sign = 1 << (width - 1);
  const int exponent = (code % sign) >> mantissa_bits;
  const int mantissa = code % (1 << mantissa_bits);
  const double magnitude =
      exponent == 0 ? std::ldexp(mantissa, 1 - bias - mantissa_bits)
                    : std::ldexp(mantissa + (1 << mantissa_bits), exponent - bias - mantissa_bits);
  return code >= sign ? -magnitude : magnitude;
}

double DecodeNarrow(DType dtype, int code) {
  const int width = BitWidth(dtype);
  switch (dtype) {
    case DType::kFloat8E4M3FN: return code % 128 == 127 ? NAN : DecodeFinite(code, width, 3, 7);
    case DType::kFloat8E4M3FNUZ: return code == 128 ? NAN : DecodeFinite(code, width, 3, 8);
    case DType::kFloat8E5M2:  // The upper half of a float16.
      return Decode(DType::kFloat16, static_cast<uint64_t>(code) << 8U).AsFloat();
    case DType::kFloat8E5M2FNUZ: return code == 128 ? NAN : DecodeFinite(code, width, 2, 16);
    case DType::kFloat8E8M0: return code == 255 ? NAN : std::ldexp(1, code - 127);
    case DType::kFloat6E2M3: return DecodeFinite(code, width, 3, 1);
    case DType::kFloat6E3M2: return DecodeFinite(code, width, 2, 3);
    case DType::kFloat4E2M1: return DecodeFinite(code, width, 1, 1);
    default: return IsSigned(dtype) && code >= 1 << (width - 1) ? code - (1 << width) : code;
  }
}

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

/// Converts to a type that `At` can read. A bool is compared as a byte, so that 2 differs from 1.
HostTensor Comparable(const HostTensor& tensor) {
  if (tensor.dtype() == DType::kString) return tensor;
  Dims dims = tensor.dims();
  DType dtype = tensor.dtype();
  if (IsComplex(dtype)) {
    dtype = PartType(dtype);
    dims.push_back(2);
  } else if (dtype == DType::kBool) {
    dtype = DType::kUInt8;
  } else if (!IsComputable(dtype)) {
    return FromNarrow(tensor);
  }
  return {dtype, dims, tensor.bytes(), nullptr};
}

std::string Format(const HostTensor& tensor, int64_t index) {
  if (tensor.dtype() == DType::kString) return fmt::format("{:?}", tensor.strings()[index]);
  const Scalar value = tensor.At(index);
  // The sign of a NaN means nothing, and differs between devices.
  if (IsFloat(tensor.dtype()) && std::isnan(value.AsFloat())) return "nan";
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

bool Matches(const HostTensor& actual, int64_t i, const HostTensor& expected, int64_t j,
             Tolerance tolerance) {
  if (expected.dtype() == DType::kString) return actual.strings()[i] == expected.strings()[j];
  if (!IsFloat(expected.dtype())) return actual.At(i) == expected.At(j);
  return IsClose(actual.At(i).AsFloat(), expected.At(j).AsFloat(), tolerance);
}

std::optional<std::string> ElementDifference(const HostTensor& actual, const HostTensor& expected,
                                             Tolerance tolerance) {
  const int64_t count = expected.count();
  int64_t first = 0;
  int64_t wrong = 0;
  for (int64_t i = 0; i < count; ++i) {
    if (!Matches(actual, i, expected, i, tolerance) && wrong++ == 0) first = i;
  }
  if (wrong == 0) return std::nullopt;
  return fmt::format("{} of {} elements differ; [{}] is {}, expected {}", wrong, count,
                     fmt::join(Position(first, expected.dims()), ", "), Format(actual, first),
                     Format(expected, first));
}

std::optional<std::string> MapDifference(const HostValue& actual, const HostValue& expected,
                                         Tolerance tolerance) {
  std::map<std::string, int64_t> positions;
  for (int64_t i = 0; i < actual.keys().count(); ++i) positions[Format(actual.keys(), i)] = i;
  const HostTensor ours = Comparable(actual.values());
  const HostTensor right = Comparable(expected.values());
  const int64_t count = expected.keys().count();
  for (int64_t j = 0; j < right.count(); ++j) {
    const int64_t parts = right.count() / count;  // A complex number has two.
    const std::string key = Format(expected.keys(), j / parts);
    if (!positions.contains(key)) return fmt::format("it lacks the key {}", key);
    const int64_t i = positions[key] * parts + j % parts;
    if (Matches(ours, i, right, j, Widened(tolerance, expected.values().dtype()))) continue;
    return fmt::format("the value of {} is {}, expected {}", key, Format(ours, i),
                       Format(right, j));
  }
  return std::nullopt;
}

}  // namespace

HostTensor FromNarrow(const HostTensor& tensor) {
  std::vector<double> values(tensor.count());
  for (size_t i = 0; i < values.size(); ++i) {
    values[i] = DecodeNarrow(tensor.dtype(), LoadCode(tensor.dtype(), tensor.bytes().data(), i));
  }
  return HostTensor::FromFloats(IsFloat(tensor.dtype()) ? DType::kFloat64 : DType::kInt8,
                                tensor.dims(), values);
}

std::optional<std::string> Difference(const HostValue& actual, const HostValue& expected,
                                      Tolerance tolerance) {
  // Comparing the descriptions compares the kinds, the element types and the sizes.
  if (DescribeValue(actual) != DescribeValue(expected)) {
    return fmt::format("it is {}, expected {}", DescribeValue(actual), DescribeValue(expected));
  }
  if (expected.is_tensor()) {
    return ElementDifference(Comparable(actual.tensor()), Comparable(expected.tensor()),
                             Widened(tolerance, expected.tensor().dtype()));
  }
  if (expected.kind() == Nesting::kMap) return MapDifference(actual, expected, tolerance);
  for (size_t i = 0; i < expected.items().size(); ++i) {
    const auto difference = Difference(actual.items()[i], expected.items()[i], tolerance);
    if (difference) return fmt::format("item {}: {}", i, *difference);
  }
  return std::nullopt;
}

std::optional<std::string> DescribeMatches(const HostTensor& tensor, bool (*matches)(double)) {
  const HostTensor floats = Comparable(tensor);
  if (!IsFloat(floats.dtype())) return std::nullopt;
  int64_t first = 0;
  int64_t found = 0;
  for (int64_t i = 0; i < floats.count(); ++i) {
    if (matches(floats.At(i).AsFloat()) && found++ == 0) first = i;
  }
  if (found == 0) return std::nullopt;
  return fmt::format("{} of {} elements; [{}] is {}", found, floats.count(),
                     fmt::join(Position(first, floats.dims()), ", "), Format(floats, first));
}

double LargestFinite(const HostTensor& tensor) {
  const HostTensor floats = Comparable(tensor);
  double largest = 0;
  for (int64_t i = 0; IsFloat(floats.dtype()) && i < floats.count(); ++i) {
    const double value = floats.At(i).AsFloat();
    if (std::isfinite(value)) largest = std::max(largest, std::abs(value));
  }
  return largest;
}

}  // namespace radeonml::cli
