#include "cli/made_up.h"

#include <algorithm>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include "base/error.h"

namespace radeonml::cli {
namespace {

/// The code of a small number that is not negative, in a type of up to 8 bits.
int NarrowCode(DType dtype, uint64_t bits) {
  if (dtype == DType::kFloat8E8M0) return 127 - static_cast<int>(bits & 3U);
  const int width = BitWidth(dtype);
  return static_cast<int>(bits & (width == 8 ? 0x37U : width == 6 ? 0x7U : 0x1U));
}

// Uses the engine's raw bits, because the standard distributions differ between platforms.
HostTensor RandomTensor(DType dtype, const Dims& dims, std::mt19937_64& random) {
  const int64_t count = ElementCount(dims);
  if (dtype == DType::kString) {
    std::vector<std::string> strings(count);
    for (std::string& text : strings) text = std::to_string(random() & 1U);
    return {dims, std::move(strings)};
  }
  std::vector<std::byte> bytes(ByteSize(dtype, dims));
  const DType part = PartType(dtype);
  if (!IsComputable(part)) {
    for (int64_t i = 0; i < count; ++i)
      StoreCode(dtype, bytes.data(), i, NarrowCode(dtype, random()));
    return {dtype, dims, std::move(bytes)};
  }
  for (int64_t i = 0; i < std::ssize(bytes) * 8 / BitWidth(part); ++i) {
    const uint64_t bits = random();
    const Scalar value = IsFloat(part)
                             ? Scalar::FromFloat(static_cast<double>(bits >> 40) * 0x1p-24)
                             : Scalar::FromInt(count == 1 ? 1 : bits & 1);
    StoreScalar(part, bytes.data(), i, value);
  }
  return {dtype, dims, std::move(bytes)};
}

HostTensor Keys(DType dtype, const Dims& dims) {
  std::vector<int64_t> numbers(ElementCount(dims));
  std::iota(numbers.begin(), numbers.end(), 0);
  if (dtype != DType::kString) return HostTensor::FromInts(dtype, dims, numbers);
  std::vector<std::string> strings(numbers.size());
  std::ranges::transform(numbers, strings.begin(), [](int64_t n) { return std::to_string(n); });
  return {dims, std::move(strings)};
}

HostValue RandomValue(const ValueType& type, const Dims& dims, std::mt19937_64& random) {
  switch (type.kind) {
    case RML_VALUE_OPTIONAL: return RandomValue(*type.element, dims, random);
    case RML_VALUE_SEQUENCE:
      return {Nesting::kSequence, {RandomValue(*type.element, dims, random)}};
    case RML_VALUE_MAP:
      return HostValue::Map(Keys(type.dtype, dims),
                            RandomTensor(type.element->dtype, dims, random));
    default: return RandomTensor(type.dtype, dims, random);
  }
}

}  // namespace

HostValue MakeUp(const ShapedInput& input, std::mt19937_64& random) {
  try {
    return RandomValue(input.type, input.dims, random);
  } catch (const std::bad_alloc&) {
    Fail(Status::kOutOfMemory, R"(input "{}" of {} does not fit in memory)", input.name,
         DescribeInput(input));
  }
}

}  // namespace radeonml::cli
