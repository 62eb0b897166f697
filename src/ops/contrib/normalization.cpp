// Normalizations, with the sums that come before them and the gates that come after.

#include "ops/algorithms/reduce.h"
#include "ops/common.h"
#include "ops/contrib/compose.h"
#include "ops/maths.h"
#include "ops/registry.h"

namespace radeonml::ops {
namespace contrib {
namespace {

graph::Attributes OverLastAxis(const Node& node) {
  return {{"axis", int64_t{-1}}, {"epsilon", node.Float("epsilon")}};
}

/// The output, the mean and the inverse deviation. The scale and the bias are neighbouring inputs.
std::vector<Tensor> Normalized(const Node& node, const Tensor& x, int scale) {
  const Shape width = {x.shape().back()};
  return node.Apply("LayerNormalization",
                    {x, Shaped(node, scale, width), Shaped(node, scale + 1, width)},
                    OverLastAxis(node), 3);
}

/// What RMSNormalization multiplies by, but has no output for.
Tensor InverseRootMeanSquare(const Node& node, const Tensor& x, int axis) {
  const Tensor mean = Averaged(x.shape(), AxesBetween(axis, x.Rank()),
                               [&](const Index& at) { return Square(Widen(x[at])); });
  return Elementwise(mean, [&](const Expr& square) {
    return Cast(1 / Sqrt(square + node.Float("epsilon")), DType::kFloat32);
  });
}

std::vector<Tensor> SimplifiedLayerNormalization(const Node& node) {
  const Tensor& x = node.Input(0);
  return {Delegate(node, "RMSNormalization", node.Inputs()),
          InverseRootMeanSquare(node, x, node.Axis("axis", x.Rank()))};
}

Tensor SkipSum(const Node& node, int bias) {
  const Tensor& x = node.Input(0);
  node.Require(x.Rank() > 0, "the input is a scalar");
  return Biased(node, Plus(x, Broadcasting(node, 1, x.shape())), bias);
}

std::vector<Tensor> SkipLayerNormalization(const Node& node) {
  const Tensor sum = SkipSum(node, 4);
  const std::vector<Tensor> y = Normalized(node, sum, 2);
  return {y[0], y[1], y[2], sum};
}

std::vector<Tensor> SkipSimplifiedLayerNormalization(const Node& node) {
  const Tensor sum = SkipSum(node, 3);
  const Tensor scale = Shaped(node, 2, {sum.shape().back()});
  const Tensor inverse = InverseRootMeanSquare(node, sum, sum.Rank() - 1);
  return {Call(node, "RMSNormalization", {sum, scale}, OverLastAxis(node)),
          Elementwise(inverse, [](const Expr&) { return Literal(DType::kFloat32, 0); }), inverse,
          sum};
}

/// The row of the input `table` for each token, as `id` gives it.
Expr Embedding(const Node& node, int table, const Size& width, const Expr& id, const Expr& column) {
  const Tensor& rows = node.Input(table);
  node.Require(rows.Rank() == 2 && rows.Dim(1) == width, "input {} needs {} columns", table, width);
  return rows[{node.CheckedPosition(id, rows.Dim(0)), column}];
}

std::vector<Tensor> EmbedLayerNormalization(const Node& node) {
  const Tensor& words = node.Input(0);
  node.Require(words.Rank() == 2, "the ids need an axis for the batch and one for the tokens");
  const Shape& tokens = words.shape();
  const Size width = node.Input(5).shape().Count();
  const Tensor segments = Shaped(node, 1, tokens);
  const Tensor mask = Shaped(node, 7, tokens);
  const Tensor positions = Broadcasting(node, 8, tokens);
  const Tensor sum = Map(tokens.Joined({width}), [&](const Index& at) {
    const Index token = at.Slice(0, 2);
    const Expr position =
        positions.IsNull() ? Cast(at[1], DType::kInt32) : Broadcast(positions, token);
    const Expr y =
        Embedding(node, 2, width, words[token], at[2]) + Embedding(node, 3, width, position, at[2]);
    return segments.IsNull() ? y : y + Embedding(node, 4, width, segments[token], at[2]);
  });
  const Tensor lengths = Map({tokens[0]}, [&](const Index& at) {
    if (mask.IsNull()) return Literal(DType::kInt32, 0);
    return Reduce(Op::kAdd, {tokens[1]},
                  [&](const Index& k) { return Cast(mask[at.Joined(k)] == 1, DType::kInt32); });
  });
  return {Normalized(node, sum, 5).front(), lengths, sum};
}

/// Five inputs are quantized. After the mask come their scales, and then their zero points.
std::vector<Tensor> QEmbedLayerNormalization(const Node& node) {
  std::vector<Tensor> inputs(node.Inputs().begin(), node.Inputs().begin() + 8);
  for (int i = 2; i <= 6; ++i) {
    if (!node.HasInput(i)) continue;
    inputs[i] = Call(node, "DequantizeLinear", {inputs[i], node.Input(i + 6), node.Input(i + 11)});
  }
  return EmbedLayerNormalization(node.WithInputs(inputs));
}

/// SkipGroupNorm too, whose skip may have one value for each channel of an image.
std::vector<Tensor> GroupNorm(const Node& node) {
  const bool is_last = node.Flag("channels_last");
  const auto planes = [&](const Tensor& x) { return is_last ? ChannelsFirst(node, x) : x; };
  const auto restored = [&](const Tensor& x) {
    return Narrowed(is_last ? ChannelsLast(node, x) : x, node.Input(0).dtype());
  };
  Tensor sum = planes(node.Input(0));
  node.Require(sum.Rank() == 4, "the input needs 4 axes");
  if (node.HasInput(3)) {
    const Tensor& given = node.Input(3);
    const Tensor skip =
        given.Rank() == 2 ? Reshaped(given, given.shape().Joined({1, 1})) : planes(given);
    node.Require(BroadcastsTo(node, skip, sum.shape()), "the skip does not fit the input");
    sum = Plus(sum, skip);
  }
  if (node.HasInput(4))
    sum = Plus(sum, Reshaped(Shaped(node, 4, {sum.Dim(1)}), {sum.Dim(1), 1, 1}));
  const auto wide = [&](const Tensor& x) { return Narrowed(x, ComputeType(sum.dtype())); };
  Tensor y = Call(node, "GroupNormalization", {wide(sum), wide(node.Input(1)), wide(node.Input(2))},
                  {{"num_groups", node.Int("groups")}, {"epsilon", node.Float("epsilon")}});
  if (node.Flag("activation")) y = Elementwise(y, [](const Expr& x) { return x * Logistic(x); });
  return {restored(y), restored(sum)};
}

/// Each run of the last axis that is as long as the scale is normalized by itself.
Tensor GatedRmsNorm(const Node& node) {
  const Tensor& x = node.Input(0);
  const Size width = node.Input(1).shape().Count();
  node.Require(x.Rank() > 0 && width > 0 && x.shape().back() % width == 0,
               "the last axis is no multiple of the scale's length");
  const Shape heads = x.shape().With(x.Rank() - 1, x.shape().back() / width).Joined({width});
  const Tensor normal =
      Reshaped(Call(node, "RMSNormalization",
                    {Elementwise(Reshaped(x, heads), Widen), Elementwise(node.Input(1), Widen)},
                    OverLastAxis(node)),
               x.shape());
  const Tensor gates = Shaped(node, 2, x.shape());
  return Map(x.shape(), [&](const Index& at) {
    const Expr gate = Widen(gates[at]);
    return Narrow(normal[at] * (node.String("activation") == "sigmoid" ? Logistic(gate)
                                                                       : gate * Logistic(gate)),
                  x.dtype());
  });
}

}  // namespace
}  // namespace contrib

Family ContribNormalizationOperators() {
  using namespace contrib;
  return {
      {"SimplifiedLayerNormalization", SimplifiedLayerNormalization},
      {"com.microsoft:EmbedLayerNormalization", EmbedLayerNormalization},
      {"com.microsoft:GatedRMSNorm", GatedRmsNorm},
      {"com.microsoft:GroupNorm", GroupNorm},
      {"com.microsoft:SkipGroupNorm", GroupNorm},
      {"com.microsoft:QEmbedLayerNormalization", QEmbedLayerNormalization},
      {"com.microsoft:SkipLayerNormalization", SkipLayerNormalization},
      {"com.microsoft:SkipSimplifiedLayerNormalization", SkipSimplifiedLayerNormalization},
  };
}

}  // namespace radeonml::ops
