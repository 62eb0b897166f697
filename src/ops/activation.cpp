// Activations, in forms that stay finite and precise for large and for small values.

#include <cmath>
#include <numbers>

#include "ops/common.h"
#include "ops/maths.h"
#include "ops/registry.h"

namespace radeonml::ops {
namespace {

Expr Expm1(const Expr& x) { return Unary(Op::kExpm1, x); }

Expr Relu(const Node&, const Expr& x) { return Max(x, 0); }

Expr LeakyRelu(const Node& node, const Expr& x) {
  return Select(x < 0, node.Float("alpha") * x, x);
}

Expr ThresholdedRelu(const Node& node, const Expr& x) {
  return Select(x > node.Float("alpha"), x, 0);
}

Expr Elu(const Node& node, const Expr& x) {
  return Select(x < 0, node.Float("alpha") * Expm1(x), x);
}

Expr Selu(const Node& node, const Expr& x) { return node.Float("gamma") * Elu(node, x); }

Expr Celu(const Node& node, const Expr& x) {
  return Select(x < 0, node.Float("alpha") * Expm1(x / node.Float("alpha")), x);
}

Expr Sigmoid(const Node&, const Expr& x) { return Logistic(x); }

Expr Swish(const Node& node, const Expr& x) { return x * Logistic(node.Float("alpha") * x); }

Expr HardSigmoid(const Node& node, const Expr& x) {
  return Clamp(node.Float("alpha") * x + node.Float("beta"), 0, 1);
}

Expr HardSwish(const Node&, const Expr& x) { return x * Clamp(x * (1.0 / 6) + 0.5, 0, 1); }

Expr Softsign(const Node&, const Expr& x) { return x / (1 + Abs(x)); }

Expr Mish(const Node&, const Expr& x) { return x * Unary(Op::kTanh, Softplus(x)); }

Expr Gelu(const Node& node, const Expr& x) {
  if (node.OneOf("approximate", {"none", "tanh"}) == "none") {
    return 0.5 * x * (1 + Unary(Op::kErf, x * (1 / std::numbers::sqrt2)));
  }
  // (1 + tanh(u)) / 2 is the sigmoid of 2u, in which nothing cancels.
  return x * Logistic(2 * std::sqrt(2 / std::numbers::pi) * (x + 0.044715 * x * x * x));
}

Expr Shrink(const Node& node, const Expr& x) {
  const Expr real = Real(x);
  const float lambda = node.Float("lambd");
  const float bias = node.Float("bias");
  return Narrow(Select(real < -lambda, real + bias, Select(real > lambda, real - bias, 0)),
                x.dtype());
}

Tensor PRelu(const Node& node) {
  const Tensor& x = node.Input(0);
  Tensor slope = node.Input(1);
  if (node.version() < 7 && x.Rank() > 2 && slope.shape() == Shape{x.Dim(1)}) {
    slope = Reshaped(slope, Shape(x.Rank() - 1, Size(1)).With(0, slope.Dim(0)));  // Per channel.
  }
  node.Require(BroadcastsTo(node, slope, x.shape()), "the slope does not broadcast to the input");
  return Map(x.shape(), [&](const Index& at) {
    return Select(x[at] < 0, Broadcast(slope, at) * x[at], x[at]);
  });
}

}  // namespace

Family ActivationOperators() {
  return {
      {"Celu", PerElement(Celu)},
      {"Elu", PerElement(Elu)},
      {"Gelu", PerElement(Gelu)},
      {"HardSigmoid", PerElement(HardSigmoid)},
      {"HardSwish", PerElement(HardSwish)},
      {"LeakyRelu", PerElement(LeakyRelu)},
      {"Mish", PerElement(Mish)},
      {"PRelu", PRelu},
      {"Relu", PerElement(Relu)},
      {"Selu", PerElement(Selu)},
      {"Shrink", PerElement(Shrink)},
      {"Sigmoid", PerElement(Sigmoid)},
      {"Softplus", [](const Node& node) { return Elementwise(node.Input(0), Softplus); }},
      {"Softsign", PerElement(Softsign)},
      {"Swish", PerElement(Swish)},
      {"ThresholdedRelu", PerElement(ThresholdedRelu)},
  };
}

}  // namespace radeonml::ops
