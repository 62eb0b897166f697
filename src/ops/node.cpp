#include "ops/node.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "ir/interpreter.h"

namespace radeonml::ops {
namespace {

/// The host reads shapes, axes and the like, and each element costs an expression.
constexpr int64_t kMostHostValues = 1 << 16;

/// A value that no kernel may have compiled in, and so is built from parameters.
Expr Marked(DType dtype, Scalar value) {
  if (!IsFloat(dtype) && value.AsInt() >= -Size::kLargestMarked &&
      value.AsInt() <= Size::kLargestMarked) {
    return Cast(Size::Marked(value.AsInt()).expr(), dtype);
  }
  if (!IsFloat(dtype) &&
      (value == Identity(Op::kMin, dtype) || value == Identity(Op::kMax, dtype))) {
    return Literal(dtype, value);  // "To the end", which is a class of its own.
  }
  return Expr({.op = Op::kParameter, .dtype = dtype, .value = value, .serial = NextSerial()});
}

}  // namespace

const Tensor& Node::Input(int position) const {
  Require(HasInput(position), "input {} is missing", position);
  return inputs_[position];
}

std::string_view Node::OneOf(std::string_view name,
                             std::initializer_list<std::string_view> choices) const {
  if (!Has(name)) return *choices.begin();
  const auto* choice = std::ranges::find(choices, String(name));
  Require(choice != choices.end(), "\"{}\" is {:?}, and must be one of {}", name, String(name),
          fmt::join(choices.begin(), choices.end(), ", "));
  return *choice;
}

DType Node::Type(std::string_view name, DType fallback) const {
  if (!Flag(name)) return fallback;
  const std::optional<DType> dtype = DTypeFromOnnx(Int(name));
  Require(dtype && IsComputable(*dtype), "\"{}\" is {}, which is no type to compute with", name,
          Int(name));
  return *dtype;
}

int Node::Axis(int64_t axis, int rank) const {
  Require(axis >= -rank && axis < rank, "axis {} is out of range for rank {}", axis, rank);
  return static_cast<int>(axis < 0 ? axis + rank : axis);
}

std::vector<int> Node::Axes(const Dims& axes, int rank) const {
  std::vector<int> result;
  std::vector<bool> seen(rank);
  for (const int64_t given : axes) {
    const int axis = result.emplace_back(Axis(given, rank));
    Require(!seen[axis], "axis {} is named twice", axis);
    seen[axis] = true;
  }
  return result;
}

std::vector<Expr> Node::HostValues(const Tensor& tensor) const {
  Require(tensor.shape().Count() <= kMostHostValues, "a list of {} values is too long",
          tensor.shape().Count());
  if (tensor->elements) return *tensor->elements;
  tensor.Attribute(origin_);
  const HostTensor host = tensor->knowledge == Knowledge::kData ? read_(tensor) : Interpret(tensor);
  std::vector<Expr> values;
  values.reserve(host.count());
  for (int64_t i = 0; i < host.count(); ++i) {
    values.push_back(tensor->knowledge == Knowledge::kConstant ? Literal(host.dtype(), host.At(i))
                                                               : Marked(host.dtype(), host.At(i)));
  }
  return values;
}

Shape Node::HostSizes(int input) const {
  Shape sizes;
  for (const Expr& value : HostValues(Input(input))) sizes.emplace_back(value);
  return sizes;
}

Expr Node::HostValue(int input) const {
  ScalarInput(input);
  return HostValues(Input(input)).front();
}

Shape Node::List(std::string_view attribute, int input) const {
  if (HasInput(input)) return HostSizes(input);
  Shape sizes;
  // As a value of int64, a huge number saturates, as it would in an input.
  for (const int64_t value : Ints(attribute)) sizes.emplace_back(Literal(DType::kInt64, value));
  return sizes;
}

Expr Node::ScalarInput(int input) const {
  const Tensor& tensor = Input(input);
  Require(tensor.shape().Count() == 1, "input {} must have one element, and has {}", input,
          tensor.shape().Count());
  return tensor[Index(tensor.Rank(), IndexLiteral(0))];
}

Expr Node::CheckedIndex(const Expr& value, const Size& extent) const {
  const Expr whole = Cast(value, DType::kInt64);
  return ToIndex(Select(whole < 0, whole + extent, whole), extent, origin_);
}

}  // namespace radeonml::ops
