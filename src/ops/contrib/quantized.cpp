// Quantized GEMMs, and the QLinear operators: each dequantizes, computes and quantizes again.

#include <array>
#include <functional>

#include "ops/common.h"
#include "ops/contrib/compose.h"
#include "ops/registry.h"

namespace radeonml::ops {
namespace contrib {
namespace {

/// A scale or a zero point that serves a whole tensor. One that is left out is 0.
Tensor Single(const Node& node, int input, DType dtype) {
  return Map({}, [&](const Index&) {
    return node.HasInput(input) ? node.ScalarInput(input) : Literal(dtype, 0);
  });
}

/// An input that is followed by its scale and its zero point.
Tensor Dequantized(const Node& node, int input) {
  const Tensor& x = node.Input(input);
  return Call(node, "DequantizeLinear",
              {x, Single(node, input + 1, DType::kFloat32), Single(node, input + 2, x.dtype())});
}

/// To the output's type, by the input `scale` and the zero point after it.
Tensor Requantized(const Node& node, const Tensor& y, int scale) {
  return Call(
      node, "QuantizeLinear",
      {y, Single(node, scale, DType::kFloat32), Single(node, scale + 1, node.OutputType(0).dtype)});
}

Operator QLinearBinary(std::string_view op) {
  return [op](const Node& node) {
    return Requantized(node, Call(node, op, {Dequantized(node, 0), Dequantized(node, 3)}), 6);
  };
}

Operator QLinearUnary(std::string_view op) {
  return [op](const Node& node) {
    return Requantized(node, Delegate(node, op, {Dequantized(node, 0)}), 3);
  };
}

/// Has `lower` see the channels second, wherever the node has them.
Tensor InEitherLayout(const Node& node, const Tensor& x,
                      const std::function<Tensor(const Tensor&)>& lower) {
  return node.Flag("channels_last") ? ChannelsLast(node, lower(ChannelsFirst(node, x))) : lower(x);
}

Operator QLinearPool(std::string_view op) {
  return [op](const Node& node) {
    const auto pool = [&](const Tensor& x) { return Delegate(node, op, {x}); };
    return Requantized(node, InEitherLayout(node, Dequantized(node, 0), pool), 3);
  };
}

Tensor QLinearConv(const Node& node) {
  return InEitherLayout(node, node.Input(0), [&](const Tensor& x) {
    std::vector<Tensor> inputs = node.Inputs();
    inputs[0] = x;
    return Delegate(node, "QLinearConv", inputs);
  });
}

Tensor NhwcMaxPool(const Node& node) {
  return ChannelsLast(node, Delegate(node, "MaxPool", {ChannelsFirst(node, node.Input(0))}));
}

Tensor MatMulInteger16(const Node& node) {
  const DType sums = node.OutputType(0).dtype;
  return Call(node, "MatMul", {Narrowed(node.Input(0), sums), Narrowed(node.Input(1), sums)});
}

Tensor QLinearSoftmax(const Node& node) {
  const Tensor x = Dequantized(node, 0);
  const int axis = node.Axis("axis", x.Rank());
  const Shape flat = x.shape().Slice(0, axis).Joined({x.shape().From(axis).Count()});
  const Tensor y = Call(node, "Softmax", {node.Int("opset") < 13 ? Reshaped(x, flat) : x},
                        {{"axis", int64_t{axis}}});
  return Requantized(node, Reshaped(y, x.shape()), 3);
}

Tensor QLinearConcat(const Node& node) {
  std::vector<Tensor> parts;
  for (int i = 2; i < node.InputCount(); i += 3) parts.push_back(Dequantized(node, i));
  return Requantized(node, Call(node, "Concat", parts, {{"axis", node.Int("axis")}}), 0);
}

Tensor QLinearWhere(const Node& node) {
  return Requantized(
      node, Call(node, "Where", {node.Input(0), Dequantized(node, 1), Dequantized(node, 4)}), 7);
}

Tensor DynamicQuantizeMatMul(const Node& node) {
  const std::vector<Tensor> a = node.Apply("DynamicQuantizeLinear", {node.Input(0)}, {}, 3);
  const Quantized b = {node.Input(1), node.Input(2), Optional(node, 3)};
  return Biased(node, RealProduct(node, {a[0], a[1], a[2]}, b), 4);
}

Tensor MatMulIntegerToFloat(const Node& node) {
  const Quantized a = {node.Input(0), node.Input(2), Optional(node, 4)};
  const Quantized b = {node.Input(1), node.Input(3), Optional(node, 5)};
  return Narrowed(Biased(node, RealProduct(node, a, b), 6), a.scale.dtype());
}

Tensor QGemm(const Node& node) {
  const auto operand = [&](int input, std::string_view transposes) {
    const Tensor& x = node.Input(input);
    node.Require(x.Rank() == 2, "A and B must be matrices");
    return Quantized{node.Flag(transposes) ? Transposed(node, x, std::array{1, 0}) : x,
                     node.Input(input + 1), node.Input(input + 2)};
  };
  const Tensor product =
      RealProduct(node, operand(0, "transA"), operand(3, "transB"), Optional(node, 6));
  const Tensor y = Elementwise(product, [&](const Expr& sum) { return sum * node.Float("alpha"); });
  return node.HasInput(7) ? Requantized(node, y, 7) : y;
}

}  // namespace
}  // namespace contrib

Family ContribQuantizedOperators() {
  using namespace contrib;
  return {
      {"com.microsoft:DequantizeLinear", AsStandard("DequantizeLinear")},
      {"com.microsoft:DynamicQuantizeMatMul", DynamicQuantizeMatMul},
      {"com.microsoft:MatMulInteger16", MatMulInteger16},
      {"com.microsoft:MatMulIntegerToFloat", MatMulIntegerToFloat},
      {"com.microsoft:NhwcMaxPool", NhwcMaxPool},
      {"com.microsoft:QGemm", QGemm},
      {"com.microsoft:QLinearAdd", QLinearBinary("Add")},
      {"com.microsoft:QLinearAveragePool", QLinearPool("AveragePool")},
      {"com.microsoft:QLinearConcat", QLinearConcat},
      {"com.microsoft:QLinearConv", QLinearConv},
      {"com.microsoft:QLinearGlobalAveragePool", QLinearPool("GlobalAveragePool")},
      {"com.microsoft:QLinearLeakyRelu", QLinearUnary("LeakyRelu")},
      {"com.microsoft:QLinearMul", QLinearBinary("Mul")},
      {"com.microsoft:QLinearReduceMean", QLinearUnary("ReduceMean")},
      {"com.microsoft:QLinearSigmoid", QLinearUnary("Sigmoid")},
      {"com.microsoft:QLinearSoftmax", QLinearSoftmax},
      {"com.microsoft:QLinearWhere", QLinearWhere},
      {"com.microsoft:QuantizeLinear", AsStandard("QuantizeLinear")},
  };
}

}  // namespace radeonml::ops
