#include "ops/carriers.h"

#include <limits>
#include <memory>
#include <vector>

#include "base/error.h"
#include "ops/bits.h"

namespace radeonml::ops {

DType CarrierOf(DType dtype) {
  if (IsComputable(dtype)) return dtype;
  switch (dtype) {
    case DType::kString: return DType::kInt32;
    case DType::kComplex64: return DType::kUInt64;
    case DType::kInt4:
    case DType::kInt2: return DType::kInt8;
    case DType::kComplex128: return DType::kInt64;
    case DType::kUndefined: return DType::kUndefined;
    default: return DType::kUInt8;
  }
}

int32_t StringTable::Number(std::string_view text) {
  if (const auto known = numbers_.find(text); known != numbers_.end()) return known->second;
  if (texts_.size() >= std::numeric_limits<int32_t>::max()) {
    Fail(Status::kOutOfMemory, "there are too many different strings");
  }
  const auto number = static_cast<int32_t>(texts_.size());
  numbers_.emplace(texts_.emplace_back(text), number);
  bytes_ += text.size() + 2 * sizeof(std::string);
  return number;
}

const std::string& StringTable::Text(int64_t number) const {
  Expect(number >= 0 && number < std::ssize(texts_), "the number of a known string");
  return texts_[number];
}

HostTensor StringTable::Numbered(const HostTensor& strings) {
  std::vector<int64_t> numbers;
  for (const std::string& text : strings.strings()) numbers.push_back(Number(text));
  return HostTensor::FromInts(DType::kInt32, strings.dims(), numbers);
}

HostTensor StringTable::Spelled(const HostTensor& numbers) const {
  std::vector<std::string> strings;
  for (const int64_t number : numbers.ToInts()) strings.push_back(Text(number));
  return {numbers.dims(), std::move(strings)};
}

Tensor ComplexTable::Numbered(const Tensor& bits) {
  const Shape shape = bits.shape().Without(bits.Rank() - 1);
  const Tensor old = table_;
  const Size& first = old.Dim(0);
  table_ = Map({first + shape.Count(), 2}, [&](const Index& at) {
    return If(at[0] < first, old[at], bits[Unflatten(at[0] - first, shape).Joined({at[1]})]);
  });
  return Map(shape, [&](const Index& at) { return Flatten(at, shape) + first; });
}

Tensor ComplexTable::Bits(const Tensor& numbers) const {
  return Map(numbers.shape().Joined({2}), [&](const Index& at) {
    return table_[{ToIndex(numbers[at.Slice(0, numbers.Rank())], table_.Dim(0)), at.back()}];
  });
}

Tensor Carried(const HostTensor& constant, StringTable& strings, ComplexTable& complexes) {
  const DType dtype = constant.dtype();
  if (IsComputable(dtype)) return Constant(constant);
  if (dtype == DType::kString) return Constant(strings.Numbered(constant));
  const auto owner = std::make_shared<HostTensor>(constant);
  if (dtype == DType::kComplex128) {
    const Dims parts = Shape::Of(constant.dims()).Joined({2}).dims();
    return complexes.Numbered(Constant({DType::kUInt64, parts, constant.bytes(), owner}));
  }
  if (BitWidth(dtype) >= 8) {
    return Constant({CarrierOf(dtype), constant.dims(), constant.bytes(), owner});
  }
  const HostTensor bytes(DType::kUInt8, {std::ssize(constant.bytes())}, constant.bytes(), owner);
  return Unpacked(Constant(bytes), dtype, Shape::Of(constant.dims()));
}

Tensor Unpacked(const Tensor& bytes, DType dtype, const Shape& shape) {
  const int bits = BitWidth(dtype);
  return Map(shape, [&](const Index& at) {
    const Expr position = Flatten(at, shape);
    if (8 % bits == 0) {
      return FromLowBits(bytes[{position / (8 / bits)}] >> (position % (8 / bits) * bits), dtype);
    }
    const auto byte_of = [&](const Expr& bit) { return Cast(bytes[{bit / 8}], DType::kUInt32); };
    const Expr first = position * bits;
    return FromLowBits((byte_of(first) | (byte_of(first + bits - 1) << 8)) >> (first % 8), dtype);
  });
}

Tensor Packed(const Tensor& carried, DType dtype) {
  const int bits = BitWidth(dtype);
  const Size count = carried.shape().Count();
  return Map({CeilDiv(count * bits, 8)}, [&](const Index& at) {
    Expr word = Literal(DType::kUInt32, 0);
    for (int i = 0; i * bits < 8; ++i) {
      const Expr position = at[0] * 8 / bits + i;
      const Expr element = If(position < count, carried[Unflatten(position, carried.shape())], 0);
      word = word | ((Cast(element, DType::kUInt32) & ((1 << bits) - 1)) << (i * bits));
    }
    return Cast(word >> (at[0] * 8 % bits), DType::kUInt8);
  });
}

}  // namespace radeonml::ops
