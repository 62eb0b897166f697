// RNN, GRU and LSTM. One GEMM takes the inputs of all steps through W. A step is then a GEMM with
// R and a map for the gates, and is repeated (see iterations.h).

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <optional>
#include <span>
#include <string>
#include <utility>

#include "ir/traverse.h"
#include "ops/common.h"
#include "ops/iterations.h"
#include "ops/pieces.h"
#include "ops/registry.h"

namespace radeonml::ops {
namespace {

enum Port : uint8_t { kX, kW, kR, kBias, kLengths, kFirstState, kPeepholes = 7 };

/// The hidden state, and for an LSTM the cell. Each is [batch, hidden].
using State = std::vector<Tensor>;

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

using GateFunction = std::function<Tensor(const Tensor&)>;

/// The node's activations, for one direction after another. `defaults` has those of one direction.
std::vector<GateFunction> GateFunctions(const Node& node, int directions,
                                        std::initializer_list<std::string_view> defaults) {
  const auto names = node.Get<std::vector<std::string>>("activations", {});
  const size_t count = directions * defaults.size();
  node.Require(names.empty() || names.size() >= count, "\"activations\" has {} names, and needs {}",
               names.size(), count);
  // Only the activations that have such a parameter use up a value of its list.
  const auto reader = [&](std::string_view attribute) {
    return [values = node.Get<std::vector<float>>(attribute, {}),
            next = size_t{0}](std::optional<float> fallback) mutable {
      return fallback && next < values.size() ? values[next++] : fallback.value_or(0);
    };
  };
  auto next_alpha = reader("activation_alpha");
  auto next_beta = reader("activation_beta");
  std::vector<GateFunction> functions;
  for (size_t i = 0; i < count; ++i) {
    const Kind& kind =
        KindNamed(node, names.empty() ? std::data(defaults)[i % defaults.size()] : names[i]);
    functions.emplace_back([&node, name = kind.name, alpha = next_alpha(kind.alpha),
                            beta = next_beta(kind.beta)](const Tensor& x) {
      return Activated(node, x, name, alpha, beta);
    });
  }
  return functions;
}

/// One direction of a layer, at one time.
struct Moment {
  const Node& node;
  int direction;
  Size hidden;
  Tensor inputs;  ///< X W^T with W's bias: [time, batch, gates * hidden].
  Expr time;
  std::span<const GateFunction> functions;

  Expr Parameter(Port port, int gate, const Expr& unit) const {
    if (!node.HasInput(port)) return Literal(inputs.dtype(), 0);
    return Widen(node.Input(port)[{IndexLiteral(direction), hidden * gate + unit}]);
  }

  /// h R^T with R's bias, for `count` gates from `first`.
  Tensor Recurrence(const Tensor& h, int first, int count) const {
    const Tensor& r = node.Input(kR);
    const Tensor product = Map({h.Dim(0), hidden * count}, [&](const Index& at) {
      return Dot(
          {hidden}, [&](const Index& k) { return h[{at[0], k[0]}]; },
          [&](const Index& k) {
            return Widen(r[{IndexLiteral(direction), hidden * first + at[1], k[0]}]);
          });
    });
    const int gates = static_cast<int>((r.Dim(1) / hidden).value());
    return Map(product.shape(), [&](const Index& at) {
      return product[at] + Parameter(kBias, gates + first, at[1]);
    });
  }

  /// An activation of the share of the inputs for `count` gates from `gate`, plus `rest`.
  Tensor Gate(int gate, int function, const IndexFunction& rest, int count = 1) const {
    return functions[function](Map({inputs.Dim(1), hidden * count}, [&](const Index& at) {
      const Expr sum = inputs[{time, at[0], hidden * gate + at[1]}] + rest(at);
      return node.Has("clip") ? Clamp(sum, -node.Float("clip"), node.Float("clip")) : sum;
    }));
  }

  IndexFunction Share(const Tensor& recurrence, int gate) const {
    return [recurrence, first = hidden * gate](const Index& at) {
      return recurrence[{at[0], first + at[1]}];
    };
  }
};

State RnnStep(const Moment& now, const State& state) {
  return {now.Gate(0, 0, now.Share(now.Recurrence(state[0], 0, 1), 0))};
}

State GruStep(const Moment& now, const State& state) {
  const Tensor& h = state[0];
  const bool resets_after = now.node.Flag("linear_before_reset");
  const Tensor recurrence = now.Recurrence(h, 0, resets_after ? 3 : 2);
  Tensor update;
  Tensor candidate;
  if (resets_after) {
    update = now.Gate(0, 0, now.Share(recurrence, 0));
    const Tensor reset = now.Gate(1, 0, now.Share(recurrence, 1));
    candidate =
        now.Gate(2, 1, [&](const Index& at) { return reset[at] * now.Share(recurrence, 2)(at); });
  } else {
    // The first GEMM's epilogue stores the update gate, and beside it the state after its reset.
    const Tensor gates = now.Gate(0, 0, now.Share(recurrence, 0), 2);
    const Tensor both = Stored(Map(gates.shape(), [&](const Index& at) {
      return Select(at[1] < now.hidden, gates[at], gates[at] * h[{at[0], at[1] % now.hidden}]);
    }));
    update = Map(h.shape(), now.Share(both, 0));
    candidate =
        now.Gate(2, 1, now.Share(now.Recurrence(Map(h.shape(), now.Share(both, 1)), 2, 1), 0));
  }
  return {Map(h.shape(), [&](const Index& at) {
    return (1 - update[at]) * candidate[at] + update[at] * h[at];
  })};
}

State LstmStep(const Moment& now, const State& state) {
  const Tensor& old = state[1];
  const Tensor recurrence = now.Recurrence(state[0], 0, 4);
  const auto gate = [&](int which, const Tensor& cell) {
    return now.Gate(which, 0, [&](const Index& at) {
      const Expr share = now.Share(recurrence, which)(at);
      return now.node.HasInput(kPeepholes)
                 ? share + now.Parameter(kPeepholes, which, at[1]) * cell[at]
                 : share;
    });
  };
  const Tensor input = gate(0, old);
  const Tensor forget = now.node.Flag("input_forget")
                            ? Elementwise(input, [](const Expr& x) { return 1 - x; })
                            : gate(2, old);
  const Tensor candidate = now.Gate(3, 1, now.Share(recurrence, 3));
  const Tensor cell = Map(old.shape(), [&](const Index& at) {
    return forget[at] * old[at] + input[at] * candidate[at];
  });
  const Tensor output = gate(1, cell);
  const Tensor squashed = now.functions[2](cell);
  return {Map(old.shape(), [&](const Index& at) { return output[at] * squashed[at]; }), cell};
}

using Step = State (*)(const Moment&, const State&);

/// The parts of a state along a new first axis, as one map and so one kernel. It inlines all the
/// arithmetic that is younger than the serial `since`, as far back as the GEMMs.
Tensor Together(const State& parts, uint64_t since) {
  Rewriter inlined = Inlining([&](const Tensor& tensor) {
    return tensor.serial() < since || tensor->is_stored || tensor->body->loops;
  });
  return Map(parts.front().shape().Inserted(0, parts.size()), [&](const Index& at) {
    return inlined(Select(at[0] == 0, parts.front()[at.From(1)], parts.back()[at.From(1)]));
  });
}

class Layer {
 public:
  Layer(const Node& node, int gates, int state_count)
      : node_(node),
        x_(node.Input(kX)),
        state_count_(state_count),
        batch_axis_(node.Flag("layout") ? 0 : 1),
        directions_(node.String("direction") == "bidirectional" ? 2 : 1) {
    node.Require(x_.Rank() == 3 && node.Input(kR).Rank() == 3, "X and R must have three axes");
    steps_ = x_.Dim(1 - batch_axis_);
    batch_ = x_.Dim(batch_axis_);
    hidden_ = node.Get<int64_t>("hidden_size", node.Input(kR).Dim(2).value());
    node.Require(hidden_ > 0 && hidden_ == node.Input(kR).Dim(2),
                 "the hidden size is {}, and R has {} columns", hidden_, node.Input(kR).Dim(2));
    RequireShape(kW, {directions_, hidden_ * gates, x_.Dim(2)});
    RequireShape(kR, {directions_, hidden_ * gates, hidden_});
    RequireShape(kBias, {directions_, hidden_ * gates * 2});
    RequireShape(kLengths, {batch_});
    RequireShape(kPeepholes, {directions_, hidden_ * 3});
    for (int i = 0; i < state_count; ++i) {
      RequireShape(kFirstState + i, Shape{directions_, hidden_}.Inserted(batch_axis_, batch_));
    }
  }

  /// Y, and then each last state.
  std::vector<Tensor> Run(Step step, std::initializer_list<std::string_view> activations) const {
    const std::vector<GateFunction> functions = GateFunctions(node_, directions_, activations);
    Values made;
    const Keeping keeping = node_.Keep(made);
    for (int direction = 0; direction < directions_; ++direction) {
      const std::span own = std::span(functions).subspan(direction * activations.size());
      std::ranges::copy(RunDirection(step, direction, own), std::back_inserter(made));
    }
    std::vector<Tensor> outputs;
    for (int output = 0; output <= state_count_; ++output) {
      if (made[output].tensor().IsNull()) {
        outputs.emplace_back();
        continue;
      }
      std::vector<Tensor> pieces;
      for (size_t i = output; i < made.size(); i += 1 + state_count_)
        pieces.push_back(made[i].tensor());
      const int axis = (outputs.empty() ? 2 : 1) - batch_axis_;
      outputs.push_back(Narrowed(Stacked(node_, std::move(pieces), axis, directions_), x_.dtype()));
    }
    return outputs;
  }

 private:
  void RequireShape(int input, const Shape& shape) const {
    node_.Require(!node_.HasInput(input) || node_.Input(input).shape() == shape,
                  "input {} must have the shape {}", input, shape.hints());
  }

  Tensor ThroughW(int direction) const {
    const Tensor& w = node_.Input(kW);
    const Tensor product = Map({steps_, batch_, w.Dim(1)}, [&](const Index& at) {
      return Dot(
          {x_.Dim(2)},
          [&](const Index& k) {
            return Widen(x_[Index{at[0], k[0]}.Inserted(batch_axis_, at[1])]);
          },
          [&](const Index& k) { return Widen(w[{IndexLiteral(direction), at[2], k[0]}]); });
    });
    if (!node_.HasInput(kBias)) return Stored(product);
    return Stored(Map(product.shape(), [&](const Index& at) {
      return product[at] + Widen(node_.Input(kBias)[{IndexLiteral(direction), at[2]}]);
    }));
  }

  Tensor FirstState(int which, int direction) const {
    return Map({batch_, hidden_}, [&](const Index& at) {
      if (!node_.HasInput(kFirstState + which)) return Literal(ComputeType(x_.dtype()), 0);
      return Widen(node_.Input(
          kFirstState + which)[Index{IndexLiteral(direction), at[1]}.Inserted(batch_axis_, at[0])]);
    });
  }

  /// Whether an entry of the batch has not ended by `time`.
  Expr GoesOn(const Expr& entry, const Expr& time) const {
    if (!node_.HasInput(kLengths)) return Bool(true);
    return time < node_.CheckedPosition(node_.Input(kLengths)[{entry}], steps_ + 1);
  }

  State Parts(const Tensor& together) const {
    State parts;
    for (int i = 0; i < state_count_; ++i) parts.push_back(PieceAt(together, 0, IndexLiteral(i)));
    return parts;
  }

  /// Y if it is wanted, and then each last state.
  std::vector<Tensor> RunDirection(Step step, int direction,
                                   std::span<const GateFunction> functions) const {
    const bool is_backward = direction == 1 || node_.String("direction") == "reverse";
    const auto mirrored = [&](const Expr& time) { return is_backward ? steps_ - 1 - time : time; };
    Moment now{node_, direction, hidden_, ThroughW(direction), {}, functions};
    const Values inputs = {now.inputs};
    const Keeping keeping = node_.Keep(inputs);
    State first;
    for (int i = 0; i < state_count_; ++i) first.push_back(FirstState(i, direction));

    Iterations iterations(node_, {Together(first, NextSerial())}, steps_);
    while (iterations.count() < steps_) {
      const uint64_t since = NextSerial();
      now.time = mirrored(iterations.number());
      const State last = Parts(iterations.states().front().tensor());
      State next = step(now, last);
      for (int i = 0; i < state_count_; ++i) {
        next[i] = Map(last[i].shape(), [&](const Index& at) {
          return Select(GoesOn(at[0], now.time), next[i][at], last[i][at]);
        });
      }
      // As a piece of Y too, the state is stored only in the stack of all steps.
      const Tensor state = Together(next, since);
      iterations.Add(Values{state, node_.WantsOutput(0) ? state : Tensor()});
    }

    State outputs = Parts(iterations.states().front().tensor());
    Tensor y;
    if (node_.WantsOutput(0)) {
      const Shape shape = first[0].shape().Inserted(1 - batch_axis_, steps_);
      const Tensor all = steps_ == 0 ? Tensor() : iterations.Stacked(0, steps_);
      y = all.IsNull() ? Zeros(now.inputs.dtype(), shape) : Map(shape, [&](const Index& at) {
        const Expr& time = at[1 - batch_axis_];
        const Expr& entry = at[batch_axis_];
        return Select(GoesOn(entry, time), all[{mirrored(time), IndexLiteral(0), entry, at[2]}], 0);
      });
    }
    outputs.insert(outputs.begin(), y);
    return outputs;
  }

  const Node& node_;
  Tensor x_;
  int state_count_;
  int batch_axis_;
  int directions_;
  Size steps_;
  Size batch_;
  Size hidden_;
};

}  // namespace

Family RecurrentOperators() {
  return {
      {"GRU", [](const Node& node) { return Layer(node, 3, 1).Run(GruStep, {"Sigmoid", "Tanh"}); }},
      {"LSTM",
       [](const Node& node) {
         return Layer(node, 4, 2).Run(LstmStep, {"Sigmoid", "Tanh", "Tanh"});
       }},
      {"RNN", [](const Node& node) { return Layer(node, 1, 1).Run(RnnStep, {"Tanh"}); }},
  };
}

}  // namespace radeonml::ops
