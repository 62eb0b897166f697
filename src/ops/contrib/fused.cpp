// What ONNX Runtime's optimiser makes of an activation and its neighbours. Fusion joins the parts
// again.

#include <algorithm>
#include <string>
#include <utility>

#include "ops/common.h"
#include "ops/contrib/compose.h"
#include "ops/precision.h"
#include "ops/registry.h"

namespace radeonml::ops {
namespace contrib {
namespace {

Operator BiasedGelu(const std::string& approximate) {
  return [approximate](const Node& node) {
    const Tensor x = Unrounded(Biased(node, node.Input(0), 1));
    return Retyped(Call(node, "Gelu", {x}, {{"approximate", approximate}}), node.Input(0).dtype());
  };
}

Tensor QuickGelu(const Node& node) { return Delegate(node, "Swish", {node.Input(0)}); }

/// The load-time check has validated the activation's name and the number of its parameters.
Tensor Activated(const Node& node, const Tensor& x, const std::vector<float>& parameters) {
  if (!node.Has("activation")) return x;
  const std::string& op = node.String("activation");
  if (op == "Clip") {
    return Elementwise(x, [&](const Expr& y) { return Clamp(y, parameters[0], parameters[1]); });
  }
  graph::Attributes attributes;
  if (!parameters.empty()) attributes.emplace("alpha", parameters[0]);
  if (parameters.size() > 1) attributes.emplace(op == "Selu" ? "gamma" : "beta", parameters[1]);
  return Retyped(Call(node, op, {Unrounded(x)}, std::move(attributes)), x.dtype());
}

Tensor FusedConv(const Node& node) {
  const Tensor y = Delegate(node, "Conv", {node.Input(0), node.Input(1), Optional(node, 2)});
  return Activated(node, Plus(y, Shaped(node, 3, y.shape())),
                   node.Get<std::vector<float>>("activation_params", {}));
}

Tensor FusedGemm(const Node& node) {
  std::vector<float> parameters;
  for (const char* name : {"activation_alpha", "activation_beta", "activation_gamma"}) {
    if (node.Has(name)) parameters.push_back(node.Float(name));
  }
  return Activated(node, Delegate(node, "Gemm", node.Inputs()), parameters);
}

/// "transBatch" says that the rows come before the batch.
Tensor MatMulOperand(const Node& node, int input, const std::string& name) {
  const Tensor& x = node.Input(input);
  if (x.Rank() < 2) return x;
  std::vector<int> order = AxesBetween(0, x.Rank());
  if (node.Flag("transBatch" + name))
    std::rotate(order.begin(), order.begin() + 1, order.end() - 1);
  if (node.Flag("trans" + name)) std::swap(order[x.Rank() - 2], order.back());
  return Transposed(node, x, order);
}

Tensor FusedMatMul(const Node& node) {
  Tensor y = Call(node, "MatMul", {MatMulOperand(node, 0, "A"), MatMulOperand(node, 1, "B")});
  const float alpha = node.Float("alpha");
  if (alpha == 1) return y;
  return Elementwise(Unrounded(y), [&](const Expr& sum) { return Narrow(sum * alpha, y.dtype()); });
}

Tensor GemmFastGelu(const Node& node) {
  const Tensor y = Biased(node, Call(node, "MatMul", {node.Input(0), node.Input(1)}), 2);
  return Retyped(Call(node, "Gelu", {Unrounded(y)}, {{"approximate", std::string("tanh")}}),
                 y.dtype());
}

Tensor NhwcConv(const Node& node) {
  return ChannelsLast(node, Delegate(node, "Conv",
                                     {ChannelsFirst(node, node.Input(0)),
                                      ChannelsFirst(node, node.Input(1)), Optional(node, 2)}));
}

Tensor BiasAdd(const Node& node) {
  return Plus(Biased(node, node.Input(0), 1), Shaped(node, 2, node.Input(0).shape()));
}

/// The first half of the last axis, times the Gelu of the second.
Tensor BiasSplitGelu(const Node& node) {
  const Tensor x = Unrounded(Biased(node, node.Input(0), 1));
  const int last = x.Rank() - 1;
  node.Require(x.Dim(last) % 2 == 0, "{} channels have no halves", x.Dim(last));
  const Shape shape = x.shape().With(last, x.Dim(last) / 2);
  const Tensor gates =
      Call(node, "Gelu",
           {Map(shape, [&](const Index& at) { return x[at.With(last, at[last] + shape[last])]; })});
  return Map(shape,
             [&](const Index& at) { return Narrow(x[at] * gates[at], node.Input(0).dtype()); });
}

/// The axes from "axis" on are one row. Each row of the bias serves a run of them, or they repeat.
Tensor BiasSoftmax(const Node& node) {
  const Tensor& x = node.Input(0);
  if (x.IsEmpty()) return x;
  const int axis = node.Axis("axis", x.Rank());
  const Shape flat = {x.shape().Slice(0, axis).Count(), x.shape().From(axis).Count()};
  const Size count = node.Input(1).shape().Count();
  const Size rows = count / flat[1];
  node.Require(rows > 0 && count % flat[1] == 0 && flat[0] % rows == 0,
               "the bias does not fit the data");
  const Tensor data = Reshaped(x, flat);
  const Tensor bias = Reshaped(node.Input(1), {rows, flat[1]});
  const Tensor sum = Map(flat, [&](const Index& at) {
    return data[at] +
           bias[{node.Flag("is_inner_broadcast") ? at[0] / (flat[0] / rows) : at[0] % rows, at[1]}];
  });
  return Reshaped(Call(node, "Softmax", {sum}, {{"axis", int64_t{1}}}), x.shape());
}

Tensor GatedAdd(const Node& node) {
  const Tensor& x = node.Input(0);
  Tensor gate = node.Input(2);
  if (node.HasInput(3)) gate = Call(node, "Sigmoid", {Call(node, "MatMul", {gate, node.Input(3)})});
  node.Require(BroadcastsTo(node, gate, x.shape()), "the gate does not fit the rows");
  return Call(node, "Add", {x, Call(node, "Mul", {Shaped(node, 1, x.shape()), gate})});
}

}  // namespace
}  // namespace contrib

Family ContribFusedOperators() {
  using namespace contrib;
  return {
      {"com.microsoft:BiasAdd", BiasAdd},
      {"com.microsoft:BiasGelu", BiasedGelu("none")},
      {"com.microsoft:BiasSoftmax", BiasSoftmax},
      {"com.microsoft:BiasSplitGelu", BiasSplitGelu},
      {"com.microsoft:FastGelu", BiasedGelu("tanh")},
      {"com.microsoft:FusedConv", FusedConv},
      {"com.microsoft:FusedGemm", FusedGemm},
      {"com.microsoft:FusedMatMul", FusedMatMul},
      {"com.microsoft:GatedAdd", GatedAdd},
      {"com.microsoft:Gelu", BiasedGelu("none")},
      {"com.microsoft:GemmFastGelu", GemmFastGelu},
      {"com.microsoft:NhwcConv", NhwcConv},
      {"com.microsoft:QuickGelu", QuickGelu},
      {"com.microsoft:TransposeMatMul", FusedMatMul},
  };
}

}  // namespace radeonml::ops
