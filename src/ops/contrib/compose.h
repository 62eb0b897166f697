// What the expansions of ONNX Runtime's own operators share.
#pragma once

#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "ops/registry.h"

namespace radeonml::ops::contrib {

/// The first output of a standard operator.
inline Tensor Call(const Node& node, std::string_view op, const std::vector<Tensor>& inputs,
                   graph::Attributes attributes = {}) {
  return node.Apply(op, inputs, std::move(attributes)).front();
}

/// Null if it is left out.
inline const Tensor& Optional(const Node& node, int input) {
  return node.InputValue(input).tensor();
}

/// An input that must have this shape, or null if it is left out.
Tensor Shaped(const Node& node, int input, const Shape& shape);
/// An input that must broadcast to this shape, or null if it is left out.
Tensor Broadcasting(const Node& node, int input, const Shape& shape);

/// `x + addend`, which broadcasts to it, or is null.
Tensor Plus(const Tensor& x, const Tensor& addend);
/// Adds an input, if it is there, that has an element for each position along the last axis.
Tensor Biased(const Node& node, const Tensor& x, int input);

Tensor Transposed(const Node& node, const Tensor& x, std::span<const int> order);
/// An image's axis of channels, from last to second, and back.
Tensor ChannelsFirst(const Node& node, const Tensor& x);
Tensor ChannelsLast(const Node& node, const Tensor& x);

/// The standard operator, on the node as it is.
inline Operator AsStandard(std::string_view op) {
  return [op](const Node& node) { return (*FindOperator("", op))(node); };
}

/// An unsigned code, as a float32. The last axis of `bytes` is a stream of bits, the lowest first,
/// and that of `at` counts codes.
Expr CodeAt(const Tensor& bytes, const Index& at, int64_t bits);

/// `(values - zero) * scale`, where the zero point may be null.
struct Quantized {
  Tensor values;
  Tensor scale;
  Tensor zero;
};
/// The matrix product, in float32. `whole_bias` is added to its int32 accumulators.
Tensor RealProduct(const Node& node, const Quantized& a, const Quantized& b,
                   const Tensor& whole_bias = {});

}  // namespace radeonml::ops::contrib
