// Linear quantization, and the products of quantized tensors.

#include <array>

#include "ops/algorithms/reduce.h"
#include "ops/common.h"
#include "ops/maths.h"
#include "ops/registry.h"

namespace radeonml::ops {
namespace {

/// The scale or zero point for the element `at` of `shape`. There is one for all, one for each
/// position along the axis, or one for each block of positions.
Expr Parameter(const Node& node, int input, const Shape& shape, const Index& at) {
  const Tensor& parameter = node.Input(input);
  if (parameter.shape().Count() == 1) return node.ScalarInput(input);
  const int axis = node.Axis(node.Get<int64_t>("axis", 1), shape.Rank());
  const auto block = node.Get<int64_t>("block_size", 0);
  node.Require(block >= 0, "\"block_size\" is negative");
  if (block == 0) {
    node.Require(parameter.shape() == Shape{shape[axis]}, "input {} needs 1 or {} elements", input,
                 shape[axis]);
    return parameter[{at[axis]}];
  }
  const Size blocks = CeilDiv(shape[axis], block);
  node.Require(parameter.shape() == shape.With(axis, blocks),
               "input {} needs the shape of input 0, with {} blocks along axis {}", input, blocks,
               axis);
  return parameter[at.With(axis, at[axis] / block)];
}

/// Rounding comes before the zero point is added, and the cast saturates.
Expr Quantized(const Expr& scaled, const Expr& zero) {
  return Cast(Round(scaled) + Cast(zero, scaled.dtype()), zero.dtype());
}

Tensor QuantizeLinear(const Node& node) {
  const Tensor& x = node.Input(0);
  const DType to = node.Type("output_dtype", DType::kUInt8);
  const DType precision = node.Type("precision", node.Input(1).dtype());
  const DType real = RealType(precision);
  return Map(x.shape(), [&](const Index& at) {
    const Expr quotient = Cast(x[at], real) / Cast(Parameter(node, 1, x.shape(), at), real);
    return Quantized(IsFloat(precision) ? Widen(Cast(quotient, precision)) : quotient,
                     node.HasInput(2) ? Parameter(node, 2, x.shape(), at) : Literal(to, 0));
  });
}

Tensor DequantizeLinear(const Node& node) {
  const Tensor& x = node.Input(0);
  const DType to = node.Type("output_dtype", node.Input(1).dtype());
  return Map(x.shape(), [&](const Index& at) {
    const Expr scale = Widen(Parameter(node, 1, x.shape(), at));
    Expr steps = Cast(x[at], DType::kInt32);
    if (node.HasInput(2)) steps = steps - Cast(Parameter(node, 2, x.shape(), at), DType::kInt32);
    return Narrow(Cast(steps, scale.dtype()) * scale, to);
  });
}

std::vector<Tensor> DynamicQuantizeLinear(const Node& node) {
  const Tensor& x = node.Input(0);
  const std::vector<int> axes = AxesBetween(0, x.Rank());
  const Expr low = Min(Squeezed(Reduced(Op::kMin, x, axes), axes)[{}], 0);
  const Expr high = Max(Squeezed(Reduced(Op::kMax, x, axes), axes)[{}], 0);
  const Tensor scale =
      Map({}, [&](const Index&) { return Select(low == high, 1, high - low) / 255; });
  const Tensor zero =
      Map({}, [&](const Index&) { return Nearest(-low / scale[{}], DType::kUInt8); });
  return {Elementwise(x, [&](const Expr& value) { return Quantized(value / scale[{}], zero[{}]); }),
          scale, zero};
}

/// A scale or zero point in a shape that broadcasts to `shape`. A vector lies along `axis`, which
/// counts from the end.
Tensor Along(const Node& node, int input, const Shape& shape, int axis) {
  Tensor parameter = node.Input(input);
  if (parameter.shape().Count() == 1) return Reshaped(parameter, {});
  if (parameter.Rank() == 1) {
    parameter = Reshaped(parameter, Shape(-axis, Size(1)).With(0, parameter.Dim(0)));
  }
  node.Require(BroadcastShape(node, std::array{shape, parameter.shape()}) == shape,
               "input {} does not fit the tensor that it belongs to", input);
  return parameter;
}

/// An input less its zero point, as int32.
Tensor Centred(const Node& node, int input, int zero_input, int axis) {
  const Tensor& x = node.Input(input);
  if (!node.HasInput(zero_input)) {
    return Elementwise(x, [](const Expr& value) { return Cast(value, DType::kInt32); });
  }
  const Tensor zero = Along(node, zero_input, x.shape(), axis);
  return Map(x.shape(), [&](const Index& at) {
    return Cast(x[at], DType::kInt32) - Cast(Broadcast(zero, at), DType::kInt32);
  });
}

Tensor Apply(std::string_view op, const Node& node, const std::vector<Tensor>& inputs) {
  return (*FindOperator("", op))(node.WithInputs(inputs)).front().tensor();
}

/// The axis of the channels, counted from the end. That of the filters is one before it.
int ChannelAxis(const Node& node) {
  node.Require(node.Input(0).Rank() >= 3, "the input needs at least 3 axes");
  return 1 - node.Input(0).Rank();
}

Tensor MatMulInteger(const Node& node) {
  return Apply("MatMul", node, {Centred(node, 0, 2, -2), Centred(node, 1, 3, -1)});
}

Tensor ConvInteger(const Node& node) {
  const int channels = ChannelAxis(node);
  return Apply("Conv", node, {Centred(node, 0, 2, channels), Centred(node, 1, 3, channels - 1)});
}

/// From the int32 result of a QLinear operator to its output. The scales of its two operands lie
/// along these axes of the result.
Tensor Requantized(const Node& node, const Tensor& sums, int first_axis, int second_axis) {
  const Tensor first = Along(node, 1, sums.shape(), first_axis);
  const Tensor second = Along(node, 4, sums.shape(), second_axis);
  return Map(sums.shape(), [&](const Index& at) {
    const Expr scale = Widen(Broadcast(first, at) * Broadcast(second, at) / node.ScalarInput(6));
    return Quantized(Cast(sums[at], scale.dtype()) * scale, node.ScalarInput(7));
  });
}

Tensor QLinearMatMul(const Node& node) {
  const Tensor sums = Apply("MatMul", node, {Centred(node, 0, 2, -2), Centred(node, 3, 5, -1)});
  return Requantized(node, sums, -2, -1);
}

Tensor QLinearConv(const Node& node) {
  const int channels = ChannelAxis(node);
  const Tensor sums = Apply("Conv", node,
                            {Centred(node, 0, 2, channels), Centred(node, 3, 5, channels - 1),
                             node.HasInput(8) ? node.Input(8) : Tensor()});
  return Requantized(node, sums, channels, channels);
}

}  // namespace

Family QuantizationOperators() {
  return {
      {"ConvInteger", ConvInteger},
      {"DequantizeLinear", DequantizeLinear},
      {"DynamicQuantizeLinear", DynamicQuantizeLinear},
      {"MatMulInteger", MatMulInteger},
      {"QLinearConv", QLinearConv},
      {"QLinearMatMul", QLinearMatMul},
      {"QuantizeLinear", QuantizeLinear},
  };
}

}  // namespace radeonml::ops
