#include "ops/node.h"

#include <algorithm>

#include "ir/interpreter.h"

namespace radeonml::ops {
namespace {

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

int Node::Axis(int64_t axis, int rank) const {
  Require(axis >= -rank && axis < rank, "axis {} is out of range for rank {}", axis, rank);
  return static_cast<int>(axis < 0 ? axis + rank : axis);
}

std::vector<Expr> Node::HostValues(const Tensor& tensor) const {
  if (tensor->elements) return *tensor->elements;
  tensor.Attribute(origin_);
  const HostTensor host = tensor->knowledge == Knowledge::kData ? read_(tensor) : Interpret(tensor);
  std::vector<Expr> values;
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

Size Node::HostSize(int input) const {
  ScalarInput(input);
  return HostSizes(input).front();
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
