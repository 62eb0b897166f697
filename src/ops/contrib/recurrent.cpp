// The layers that carry a state from token to token.

#include <array>
#include <utility>

#include "ops/algorithms/reduce.h"
#include "ops/common.h"
#include "ops/contrib/compose.h"
#include "ops/iterations.h"
#include "ops/maths.h"
#include "ops/registry.h"

namespace radeonml::ops {
namespace contrib {
namespace {

/// The operands of a linear attention in float32, as [batch, token, head, channel]. The values have
/// a head for each of the state's.
struct Recurrence {
  Tensor queries;
  Tensor keys;
  Tensor values;
  Tensor decay;  ///< Its logarithm. It broadcasts to the keys of each of those heads, or is null.
  Tensor rate;   ///< Of the delta rule, with one channel. It broadcasts too, or is null.
  Tensor state;  ///< [batch, head, key channel, value channel], or null for zeros.
};

/// The head of `x` that serves head `head` of `count`.
Expr Serving(const Tensor& x, int axis, const Expr& head, const Size& count) {
  return head / (count / x.Dim(axis));
}

Tensor NextState(const Recurrence& r, const Tensor& state, const Expr& token) {
  const Shape& shape = state.shape();
  const auto key = [&](const Index& at) {
    return r.keys[{at[0], token, Serving(r.keys, 2, at[1], shape[1]), at[2]}];
  };
  const auto faded = [&](const Index& at) {
    return r.decay.IsNull() ? state[at] : state[at] * Exp(r.decay[{at[0], token, at[1], at[2]}]);
  };
  const Tensor recalled = Reduced(Op::kAdd, shape, AxesBetween(2, 3),
                                  [&](const Index& at) { return faded(at) * key(at); });
  return Map(shape, [&](const Index& at) {
    const Index value = {at[0], token, at[1], at[3]};
    return faded(at) + key(at) * (r.rate.IsNull()
                                      ? r.values[value]
                                      : r.rate[value] * (r.values[value] - recalled[at]));
  });
}

/// The output, and the last state.
std::pair<Tensor, Tensor> Run(const Node& node, Recurrence r) {
  const Shape shape = {r.values.Dim(0), r.values.Dim(2), r.keys.Dim(3), r.values.Dim(3)};
  const Size tokens = r.values.Dim(1);
  const Size heads = Max(r.queries.Dim(2), shape[1]);
  const Shape gates = r.values.shape().With(3, shape[2]);
  const auto divides = [](const Size& part, const Size& whole) {
    return part > 0 && whole % part == 0;
  };
  node.Require(r.queries.shape().Without(2) == gates.Without(2) &&
                   r.keys.shape().Without(2) == gates.Without(2) &&
                   divides(r.keys.Dim(2), shape[1]) && divides(shape[1], heads) &&
                   divides(r.queries.Dim(2), heads),
               "the queries, keys and values do not fit together");
  node.Require(BroadcastsTo(node, r.decay, gates) && BroadcastsTo(node, r.rate, gates.With(3, 1)),
               "the decay or beta does not fit the heads");
  node.Require(r.state.IsNull() || r.state.shape() == shape, "the state does not fit the heads");
  const Expr scale = node.Float("scale") != 0 ? Literal(DType::kFloat32, node.Float("scale"))
                                              : 1 / Sqrt(Literal(DType::kFloat32, shape[2]));

  const Values kept = {r.queries, r.keys, r.values, r.decay, r.rate};
  const Keeping keeping = node.Keep(kept);
  Iterations trips(node, {r.state.IsNull() ? Zeros(DType::kFloat32, shape) : r.state}, tokens);
  while (trips.count() < tokens) {
    const Expr token = trips.number();
    const Tensor state = NextState(r, trips.states().front().tensor(), token);
    trips.Add(Values{
        state, Map({shape[0], heads, shape[3]}, [&](const Index& at) {
          return scale * Reduce(Op::kAdd, {shape[2]}, [&](const Index& k) {
                   return r.queries[{at[0], token, Serving(r.queries, 2, at[1], heads), k[0]}] *
                          state[{at[0], Serving(state, 1, at[1], heads), k[0], at[2]}];
                 });
        })});
  }
  const Tensor output = tokens == 0
                            ? Zeros(DType::kFloat32, r.values.shape().With(2, heads))
                            : Transposed(node, trips.Stacked(0, tokens), std::array{1, 0, 2, 3});
  return {Narrowed(output, node.Input(0).dtype()), trips.states().front().tensor()};
}

/// Puts inputs in float32, as [batch, token, head, channel].
struct TokenLayout {
  Tensor operator()(int input, const Size& heads) const {
    const Tensor& x = node.Input(input);
    node.Require(x.Rank() > token_axes &&
                     x.shape().Slice(0, token_axes).Count() == tokens.Count() && heads > 0 &&
                     x.shape().From(token_axes).Count() % heads == 0,
                 "input {} does not have {} heads for each token", input, heads);
    return Elementwise(
        Reshaped(x, tokens.Joined({heads, x.shape().From(token_axes).Count() / heads})), Widen);
  }
  /// Inputs 4 and 5, where the update rule has them.
  Tensor Decay(const Size& heads) const {
    return node.String("update_rule").starts_with("gated") ? (*this)(4, heads) : Tensor();
  }
  Tensor Rate() const {
    if (!node.String("update_rule").ends_with("delta")) return {};
    return (*this)(5, node.Input(5).Rank() > 0 ? node.Input(5).shape().back() : 0);
  }

  const Node& node;
  Shape tokens;
  int token_axes;  ///< How many axes of an input make up the batch and the tokens.
};

std::vector<Tensor> LinearAttention(const Node& node) {
  node.Require(node.Input(0).Rank() == 3 && node.Input(1).Rank() == 3,
               "the queries and keys need 3 axes");
  const TokenLayout by_head{node, node.Input(0).shape().Slice(0, 2), 2};
  const Size heads = node.Int("kv_num_heads");
  const Tensor queries = by_head(0, node.Int("q_num_heads"));
  const auto [output, state] =
      Run(node, {queries, by_head(1, node.Input(1).Dim(2) / Max(queries.Dim(3), 1)),
                 by_head(2, heads), by_head.Decay(heads), by_head.Rate(),
                 node.HasInput(3) ? Elementwise(node.Input(3), Widen) : Tensor()});
  return {Reshaped(output, by_head.tokens.Joined({output.shape().From(2).Count()})),
          Narrowed(state, node.Input(node.HasInput(3) ? 3 : 0).dtype())};
}

Tensor ActivatedDecay(const Node& node, const Tensor& decay) {
  const std::string& name = node.String("gate_activation");
  if (decay.IsNull() || name == "none") return decay;
  const Size& heads = decay.Dim(2);
  const Tensor& given = node.Input(8);
  const Size width = given.shape().Count() / heads;
  node.Require(given.shape().Count() % heads == 0 && (width == 1 || width == decay.Dim(3)),
               "dt_bias does not fit the decay");
  const Tensor bias = Reshaped(given, {heads, width});
  node.Require(node.Input(7).shape() == Shape{heads}, "a_log needs {} elements", heads);
  return Map(decay.shape(), [&](const Index& at) {
    const Expr gain = Exp(node.Input(7)[{at[2]}]);
    const Expr x = decay[at] + bias[at.From(2)];
    return name == "sigmoid" || name == "kda" ? node.Float("gate_lower_bound") * Logistic(gain * x)
                                              : -gain * Softplus(x);
  });
}

Tensor UnitLength(const Tensor& x) {
  constexpr double kEpsilon = 1e-6;
  const Tensor squares = Reduced(Op::kAdd, x.shape(), AxesBetween(3, 4),
                                 [&](const Index& at) { return Square(x[at]); });
  return Map(x.shape(), [&](const Index& at) { return x[at] / Sqrt(squares[at] + kEpsilon); });
}

/// The queries, keys and values, which lie side by side. Only the state tells their heads.
Recurrence Unpacked(const Node& node, const Tensor& all, const Shape& state) {
  const Size keys = (all.Dim(3) - state[1] * state[2]) / 2;
  node.Require(keys > 0 && state[3] > 0 && keys % state[3] == 0 &&
                   keys * 2 + state[1] * state[2] == all.Dim(3),
               "the input's width does not fit the state");
  const auto part = [&](const Size& first, const Size& heads, const Size& size) {
    return Map(all.shape().Spliced(2, 2, {heads, size}),
               [&](const Index& at) { return all[at.With(3, first + at[2] * size + at[3])]; });
  };
  return {part(0, keys / state[3], state[3]), part(keys, keys / state[3], state[3]),
          part(keys * 2, state[1], state[2])};
}

/// Its state has the values' channels first, and its batch and tokens may share one axis.
std::vector<Tensor> GatedDeltaNet(const Node& node) {
  const Tensor& x = node.Input(0);
  const int axes = x.Rank() - (node.HasInput(1) ? 2 : 1);
  const bool needs_state = axes == 1 || !node.HasInput(1);
  node.Require(
      (axes == 1 || axes == 2) && (node.HasInput(6) ? node.Input(6).Rank() == 4 : !needs_state),
      "these inputs need an initial state of 4 axes");
  const Size batch = node.Input(axes == 2 ? 0 : 6).Dim(0);
  const TokenLayout by_head{node, {batch, axes == 2 ? x.Dim(1) : x.Dim(0) / Max(batch, 1)}, axes};
  const auto own = [&](int input) {
    return by_head(input, node.Input(input).Rank() == x.Rank() ? node.Input(input).Dim(axes) : 0);
  };
  Recurrence r = node.HasInput(1) ? Recurrence{own(0), own(1), own(2)}
                                  : Unpacked(node, by_head(0, 1), node.Input(6).shape());
  if (node.Flag("qk_l2_norm")) {
    r.queries = UnitLength(r.queries);
    r.keys = UnitLength(r.keys);
  }
  r.decay = ActivatedDecay(node, by_head.Decay(r.values.Dim(2)));
  r.rate = by_head.Rate();
  if (!r.rate.IsNull() && node.String("beta_activation") == "sigmoid")
    r.rate = Elementwise(r.rate, Logistic);
  constexpr std::array kSwapped = {0, 1, 3, 2};
  if (node.HasInput(6)) r.state = Transposed(node, node.Input(6), kSwapped);
  const auto [output, state] = Run(node, std::move(r));
  return {Reshaped(output, x.shape().Slice(0, axes).Joined(output.shape().From(2))),
          Transposed(node, state, kSwapped)};
}

std::vector<Tensor> LinearAttentionGate(const Node& node) {
  const Tensor& a = node.Input(0);
  const Tensor bias = Broadcasting(node, 1, a.shape());
  const Tensor scale = Broadcasting(node, 2, a.shape());
  const Tensor decay = Map(a.shape(), [&](const Index& at) {
    return Narrow(
        Broadcast(scale, at) * Softplus(Cast(a[at], DType::kFloat32) + Broadcast(bias, at)),
        a.dtype());
  });
  return {decay, node.WantsOutput(1) ? Elementwise(node.Input(3), Logistic) : Tensor()};
}

std::vector<Tensor> CausalConvWithState(const Node& node) {
  const Tensor& x = node.Input(0);
  const Tensor& weights = node.Input(1);
  const int time = node.Flag("channels_last") ? 1 : 2;
  node.Require(
      (x.Rank() == 3 || (time == 1 && x.Rank() > 3)) && weights.Rank() == 3 && weights.Dim(2) > 0,
      "the input and the weights need 3 axes");
  const Shape channels = x.shape().Without(time).From(1);
  const Size& taps = weights.Dim(2);
  Shaped(node, 1, {channels.Count(), 1, taps});
  const Shape history = x.shape().With(time, (taps - 1) * node.Int("dilation"));
  const Tensor past = node.HasInput(3) ? Shaped(node, 3, history) : Zeros(x.dtype(), history);
  const Tensor all = Call(node, "Concat", {past, x}, {{"axis", int64_t{time}}});
  const Tensor bias = Shaped(node, 2, {channels.Count()});
  const Tensor y = Map(x.shape(), [&](const Index& at) {
    const Expr channel = Flatten(at.Without(time).From(1), channels);
    Expr sum = Reduce(Op::kAdd, {taps}, [&](const Index& k) {
      return Widen(all[at.With(time, at[time] + k[0] * node.Int("dilation"))]) *
             Widen(weights[{channel, IndexLiteral(0), k[0]}]);
    });
    if (!bias.IsNull()) sum = sum + Widen(bias[{channel}]);
    return Narrow(node.String("activation") == "none" ? sum : sum * Logistic(sum), x.dtype());
  });
  return {
      y, Map(history, [&](const Index& at) { return all[at.With(time, at[time] + x.Dim(time))]; })};
}

/// ONNX Runtime rounds the activations to bytes as well, for speed. Here they stay as they are.
Values DynamicQuantizeLstm(const Node& node) {
  std::vector<Tensor> inputs(node.Inputs().begin(), node.Inputs().begin() + 8);
  for (const int input : {1, 2}) {
    const Tensor& codes = node.Input(input);
    node.Require(codes.Rank() == 3, "W and R need 3 axes");
    const Shape shape = {codes.Dim(0), codes.Dim(2), codes.Dim(1)};
    const auto parameter = [&](int which, const Index& at) {
      const int rank = node.Input(which).Rank() == 1 ? 1 : 2;
      return Cast(Shaped(node, which, shape.Slice(0, rank))[at.Slice(0, rank)], DType::kFloat32);
    };
    inputs[input] = Map(shape, [&](const Index& at) {
      return (Cast(codes[{at[0], at[2], at[1]}], DType::kFloat32) - parameter(7 + 2 * input, at)) *
             parameter(6 + 2 * input, at);
    });
  }
  return AsStandard("LSTM")(node.WithInputs(inputs));
}

}  // namespace
}  // namespace contrib

Family ContribRecurrentOperators() {
  using namespace contrib;
  return {
      {"com.microsoft:CausalConvWithState", CausalConvWithState},
      {"com.microsoft:DynamicQuantizeLSTM", DynamicQuantizeLstm},
      {"com.microsoft:GatedDeltaNet", GatedDeltaNet},
      {"com.microsoft:LinearAttention", LinearAttention},
      {"com.microsoft:LinearAttentionGate", LinearAttentionGate},
  };
}

}  // namespace radeonml::ops
