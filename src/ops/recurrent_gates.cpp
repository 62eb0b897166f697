#include "ops/recurrent_gates.h"

#include <algorithm>
#include <array>
#include <optional>
#include <string>

#include "ops/common.h"

namespace radeonml::ops {
namespace {

/// An activation, and the default of each parameter that it takes.
struct Kind {
  std::string_view name;
  std::optional<float> alpha;
  std::optional<float> beta;
};

constexpr auto kKinds = std::to_array<Kind>({{"Affine", 1, 0},
                                             {"Elu", 1},
                                             {"HardSigmoid", 0.2F, 0.5F},
                                             {"LeakyRelu", 0.01F},
                                             {"Relu"},
                                             {"ScaledTanh", 1, 1},
                                             {"Sigmoid"},
                                             {"Softplus"},
                                             {"Softsign"},
                                             {"Tanh"},
                                             {"ThresholdedRelu", 1}});

const Kind& KindNamed(const Node& node, std::string_view name) {
  // Exporters differ in case, and ONNX Runtime takes any.
  const auto lower = [](char c) { return c | ' '; };
  for (const Kind& kind : kKinds) {
    if (std::ranges::equal(kind.name, name, {}, lower, lower)) return kind;
  }
  node.Refuse("{:?} is no activation", name);
}

Tensor Activated(const Node& node, const Tensor& x, std::string_view name, float alpha,
                 float beta) {
  if (name == "Affine") return Elementwise(x, [&](const Expr& v) { return alpha * v + beta; });
  if (name == "ScaledTanh") {
    return Elementwise(x, [&](const Expr& v) { return alpha * Unary(Op::kTanh, beta * v); });
  }
  return node.Apply(name, {x}, {{"alpha", alpha}, {"beta", beta}}).front();
}

/// A list that is used up, in order, by the activations that take such a parameter.
class Parameters {
 public:
  Parameters(const Node& node, std::string_view attribute)
      : values_(node.Get<std::vector<float>>(attribute, {})) {}

  float Take(std::optional<float> fallback) {
    return fallback && next_ < values_.size() ? values_[next_++] : fallback.value_or(0);
  }

 private:
  std::vector<float> values_;
  size_t next_ = 0;
};

}  // namespace

std::vector<GateFunction> GateFunctions(const Node& node, int directions,
                                        std::initializer_list<std::string_view> defaults) {
  const auto names = node.Get<std::vector<std::string>>("activations", {});
  const size_t count = directions * defaults.size();
  node.Require(names.empty() || names.size() >= count, "\"activations\" has {} names, and needs {}",
               names.size(), count);
  Parameters alphas(node, "activation_alpha");
  Parameters betas(node, "activation_beta");
  std::vector<GateFunction> functions;
  for (size_t i = 0; i < count; ++i) {
    const Kind& kind =
        KindNamed(node, names.empty() ? std::data(defaults)[i % defaults.size()] : names[i]);
    functions.emplace_back([&node, name = kind.name, alpha = alphas.Take(kind.alpha),
                            beta = betas.Take(kind.beta)](const Tensor& x) {
      return Activated(node, x, name, alpha, beta);
    });
  }
  return functions;
}

}  // namespace radeonml::ops
