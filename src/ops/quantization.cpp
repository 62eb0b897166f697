// Linear quantization, and the GEMMs of quantized tensors.

#include "ops/algorithms/reduce.h"
#include "ops/common.h"
#include "ops/maths.h"
#include "ops/registry.h"
#include "ops/small_floats.h"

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

/// That parameter, with a small float decoded.
Expr DecodedParameter(const Node& node, int input, const Shape& shape, const Index& at) {
  return Decoded(Parameter(node, input, shape, at), node.InputType(input));
}

/// As an element of `to`, from a quotient and a zero point, which may be null. An integer is
/// rounded before the zero point is added, and saturates.
Expr Quantized(const Expr& scaled, const Expr& zero, DType to, const Rounding& rounding = {}) {
  Expr sum = IsFloat(to) ? scaled : Round(scaled);
  if (!zero.IsNull()) sum = sum + Cast(Decoded(zero, to), sum.dtype());
  if (IsFloat(to)) return Encoded(sum, to, rounding);
  Expr whole = Cast(sum, CarrierOf(to));
  if (IsComputable(to)) return whole;
  const int count = 1 << BitWidth(to);
  return IsSigned(to) ? Clamp(whole, -count / 2, count / 2 - 1) : Min(whole, count - 1);
}

/// The type in which a quantized element loses its zero point.
DType StepType(DType quantized) { return IsFloat(quantized) ? DType::kFloat32 : DType::kInt32; }

Tensor QuantizeLinear(const Node& node) {
  const Tensor& x = node.Input(0);
  const DType to = node.HasInput(2) ? node.InputType(2) : node.Type("output_dtype", DType::kUInt8);
  const DType precision =
      node.Type("precision", IsSmallFloat(node.InputType(1)) ? DType::kFloat32 : node.InputType(1));
  node.Require(IsComputable(precision), "a division cannot be done in {}", precision);
  const DType real = RealType(precision);
  return Map(x.shape(), [&](const Index& at) {
    const Expr quotient = Cast(x[at], real) / Cast(DecodedParameter(node, 1, x.shape(), at), real);
    return Quantized(IsFloat(precision) ? Widen(Cast(quotient, precision)) : quotient,
                     node.HasInput(2) ? Parameter(node, 2, x.shape(), at) : Expr(), to,
                     Rounding::Of(node));
  });
}

Tensor DequantizeLinear(const Node& node) {
  const Tensor& x = node.Input(0);
  const DType from = node.InputType(0);
  const DType to = node.Type("output_dtype", node.InputType(1));
  node.Require(IsFloat(to) && IsComputable(to), "the output cannot be of {}", to);
  return Map(x.shape(), [&](const Index& at) {
    const Expr scale = Widen(DecodedParameter(node, 1, x.shape(), at));
    Expr steps = Cast(Decoded(x[at], from), StepType(from));
    if (node.HasInput(2)) {
      steps = steps - Cast(DecodedParameter(node, 2, x.shape(), at), steps.dtype());
    }
    return Narrow(Cast(steps, scale.dtype()) * scale, to);
  });
}

std::vector<Tensor> DynamicQuantizeLinear(const Node& node) {
  const Tensor& x = node.Input(0);
  const std::vector<int> axes = AxesBetween(0, x.Rank());
  const Expr low = Min(Squeezed(Reduced(Op::kMin, x, axes), axes)[{}], 0);
  const Expr high = Max(Squeezed(Reduced(Op::kMax, x, axes), axes)[{}], 0);
  const Tensor scale =
      Map({}, [&](const Index&) { return Select(low == high, 1, (high - low) / 255); });
  const Tensor zero =
      Map({}, [&](const Index&) { return Nearest(-low / scale[{}], DType::kUInt8); });
  return {Elementwise(x,
                      [&](const Expr& value) {
                        return Quantized(value / scale[{}], zero[{}], DType::kUInt8);
                      }),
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
  node.Require(BroadcastsTo(node, parameter, shape),
               "input {} does not fit the tensor that it belongs to", input);
  return parameter;
}

/// An input less its zero point, as `to`.
Tensor Centred(const Node& node, int input, int zero_input, int axis, DType to = DType::kInt32) {
  const Tensor& x = node.Input(input);
  const auto steps = [&](const Expr& value) {
    return Cast(Decoded(value, node.InputType(input)), to);
  };
  if (!node.HasInput(zero_input)) return Elementwise(x, steps);
  const Tensor zero = Along(node, zero_input, x.shape(), axis);
  return Map(x.shape(), [&](const Index& at) { return steps(x[at]) - steps(Broadcast(zero, at)); });
}

/// The axis of the channels, counted from the end. That of the filters is one before it.
int ChannelAxis(const Node& node) {
  node.Require(node.Input(0).Rank() >= 3, "the input needs at least 3 axes");
  return 1 - node.Input(0).Rank();
}

Tensor MatMulInteger(const Node& node) {
  return Delegate(node, "MatMul", {Centred(node, 0, 2, -2), Centred(node, 1, 3, -1)});
}

Tensor ConvInteger(const Node& node) {
  const int channels = ChannelAxis(node);
  return Delegate(node, "Conv", {Centred(node, 0, 2, channels), Centred(node, 1, 3, channels - 1)});
}

/// From the accumulators of a QLinear operator to its output. The scales of its two operands lie
/// along these axes of the result.
Tensor Requantized(const Node& node, const Tensor& sums, int first_axis, int second_axis) {
  const Tensor first = Along(node, 1, sums.shape(), first_axis);
  const Tensor second = Along(node, 4, sums.shape(), second_axis);
  return Map(sums.shape(), [&](const Index& at) {
    const Expr scale = Widen(Broadcast(first, at) * Broadcast(second, at) / node.ScalarInput(6));
    return Quantized(Cast(sums[at], scale.dtype()) * scale, node.ScalarInput(7), node.InputType(7));
  });
}

Tensor QLinearMatMul(const Node& node) {
  const DType type = StepType(node.InputType(IsFloat(node.InputType(0)) ? 0 : 3));
  const Tensor sums =
      Delegate(node, "MatMul", {Centred(node, 0, 2, -2, type), Centred(node, 3, 5, -1, type)});
  return Requantized(node, sums, -2, -1);
}

Tensor QLinearConv(const Node& node) {
  const int channels = ChannelAxis(node);
  const Tensor sums = Delegate(node, "Conv",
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
