// The attentions whose cache grows by each run's tokens, and whose padding a mask describes.

#include <array>

#include "ops/common.h"
#include "ops/contrib/compose.h"
#include "ops/contrib/heads.h"
#include "ops/maths.h"
#include "ops/registry.h"

namespace radeonml::ops {
namespace contrib {
namespace {

/// Whether a mask lets a query see a key. Both `shape` and `at` are of [batch, query, key].
Expr IsUnmasked(const Node& node, int input, const Shape& shape, const Index& at) {
  const Tensor& mask = node.Input(input);
  if (mask.Rank() == 3) return Broadcast(Broadcasting(node, input, shape), at) > 0;
  if (mask.Rank() != 1) {
    return Broadcast(Broadcasting(node, input, shape.Without(1)), at.Without(1)) > 0;
  }
  // The end of each sequence, and then perhaps its start. The longest form adds running totals.
  const Size& batch = shape[0];
  const Size& length = mask.Dim(0);
  node.Require(length == batch || length == batch * 2 || length == batch * 3 + 2,
               "a mask of {} positions does not fit a batch of {}", length, batch);
  const Expr is_before_end = at[2] < mask[{at[0]}];
  return length == batch * 2 ? is_before_end && at[2] >= mask[{at[0] + shape[0]}] : is_before_end;
}

/// The positions of the inputs that change the scores.
struct ScoreInputs {
  int mask;
  int bias;
};

/// `past` of the keys come before the first query.
Attended Masked(const Node& node, const Projections& heads, const Size& past, ScoreInputs inputs) {
  const Shape shape = heads.queries.shape().With(3, heads.keys.Dim(2));
  const Tensor bias = Broadcasting(node, inputs.bias, shape);
  const bool is_causal = node.Flag("unidirectional") && shape[2] > 1;
  // The default stands for -infinity. Only a milder value is a penalty that leaves its key visible.
  constexpr float kHiding = -10000;
  const float penalty = node.Float("mask_filter_value");
  return Attend(node, heads, StatedScale(node), [&](Expr score, const Index& at) {
    if (!bias.IsNull()) score = WithBias(score, Widen(Broadcast(bias, at)));
    if (node.HasInput(inputs.mask)) {
      score = Select(IsUnmasked(node, inputs.mask, shape.Without(1), at.Without(1)), score,
                     penalty > kHiding ? score + penalty : Literal(score.dtype(), -kInfinity));
    }
    return is_causal ? Select(at[3] <= past + at[2], score, -kInfinity) : score;
  });
}

/// From the queries, keys and values side by side, and a cache that stacks keys on values.
std::vector<Tensor> SelfAttention(const Node& node, const Tensor& projected, int past_input,
                                  ScoreInputs inputs) {
  node.Require(projected.Rank() == 3 && node.Input(1).Rank() == 2,
               "the input needs 3 axes, and the weights 2");
  const Size count = node.Int("num_heads");
  const Shape widths = node.Has("qkv_hidden_sizes") ? Shape::Of(node.Ints("qkv_hidden_sizes"))
                                                    : Shape(3, projected.Dim(2) / 3);
  node.Require(widths[0] + widths[1] + widths[2] == projected.Dim(2) && widths[0] % count == 0 &&
                   widths[2] % count == 0,
               "the {} columns of the weights do not fit the heads", projected.Dim(2));
  const Tensor& past = Optional(node, past_input);
  node.Require(past.IsNull() || (past.Rank() == 5 && past.Dim(0) == 2),
               "the past needs 5 axes, and the first of size 2");
  const auto part = [&](int i) {
    Tensor heads = Heads(projected, widths[0] * i, count, widths[i] / count);
    if (i == 0 || past.IsNull()) return heads;
    const auto cached = [&](const Index& at) { return past[at.Inserted(0, IndexLiteral(i - 1))]; };
    return Appended(node, Map(past.shape().From(1), cached), heads);
  };
  const Projections heads = {part(0), part(1), part(2)};
  const Tensor y = Merged(Masked(node, heads, past.IsNull() ? 0 : past.Dim(3), inputs).output);
  if (!node.WantsOutput(1)) return {y};
  node.Require(widths[1] == widths[2], "a cache needs keys and values of one size");
  return {y, Map(heads.keys.shape().Inserted(0, 2), [&](const Index& at) {
            return If(at[0] == 0, heads.keys[at.From(1)], heads.values[at.From(1)]);
          })};
}

std::vector<Tensor> Attention(const Node& node) {
  const Tensor projected = Biased(node, Call(node, "MatMul", {node.Input(0), node.Input(1)}), 2);
  return SelfAttention(node, projected, 4, {.mask = 3, .bias = 5});
}

std::vector<Tensor> QAttention(const Node& node) {
  const Quantized x = {node.Input(0), node.Input(3), Optional(node, 6)};
  const Quantized weights = {node.Input(1), node.Input(4), Optional(node, 7)};
  const Tensor projected = Biased(node, RealProduct(node, x, weights), 2);
  const int no_input = node.InputCount();
  return SelfAttention(node, Narrowed(projected, x.scale.dtype()), 8,
                       {.mask = 5, .bias = no_input});
}

/// One of the `parts` of a [batch, token, head, part, channel] tensor.
Tensor PackedHeads(const Node& node, const Tensor& packed, int part, int parts) {
  node.Require(
      packed.Rank() == 5 && packed.Dim(2) == node.Int("num_heads") && packed.Dim(3) == parts,
      "a packed input needs the shape [batch, tokens, {}, {}, channels]", node.Int("num_heads"),
      parts);
  return Map(packed.shape().Picked(std::array{0, 2, 1, 4}), [&](const Index& at) {
    return packed[{at[0], at[2], at[1], IndexLiteral(part), at[3]}];
  });
}

/// Keys and values that are given by head come from a cache, and have had their bias.
bool IsCached(const Node& node, int part) {
  return part > 0 && node.HasInput(part) && node.Input(part).Rank() == 4;
}

/// The queries, the keys or the values of a MultiHeadAttention, without their bias.
Tensor GivenHeads(const Node& node, int part) {
  if (!node.HasInput(1) && !node.HasInput(2)) return PackedHeads(node, node.Input(0), part, 3);
  if (part > 0 && !node.HasInput(2)) return PackedHeads(node, node.Input(1), part - 1, 2);
  const Tensor& x = node.Input(part);
  if (!IsCached(node, part)) return Heads(node, x, node.Int("num_heads"));
  node.Require(x.Dim(1) == node.Int("num_heads"), "input {} needs {} heads", part,
               node.Int("num_heads"));
  return x;
}

std::vector<Tensor> MultiHeadAttention(const Node& node) {
  std::array parts = {GivenHeads(node, 0), GivenHeads(node, 1), GivenHeads(node, 2)};
  const auto width = [&](int part) { return parts[part].Dim(1) * parts[part].Dim(3); };
  const Tensor bias = Shaped(node, 3, {width(0) + width(1) + width(2)});
  Size first = 0;
  for (int i = 0; i < 3 && !bias.IsNull(); first = first + width(i++)) {
    if (IsCached(node, i)) continue;
    parts[i] = Map(parts[i].shape(), [&](const Index& at) {
      return parts[i][at] + bias[{first + at[1] * parts[i].Dim(3) + at[3]}];
    });
  }
  const Projections heads = {parts[0], Appended(node, Optional(node, 6), parts[1]),
                             Appended(node, Optional(node, 7), parts[2])};
  const Size past = node.HasInput(6) ? node.Input(6).Dim(2) : 0;
  const Attended attended = Masked(node, heads, past, {.mask = 4, .bias = 5});
  return {Merged(attended.output), heads.keys, heads.values,
          Narrowed(attended.scores, heads.queries.dtype())};
}

}  // namespace
}  // namespace contrib

Family ContribAttentionOperators() {
  using namespace contrib;
  return {
      {"com.microsoft:Attention", Attention},
      {"com.microsoft:MultiHeadAttention", MultiHeadAttention},
      {"com.microsoft:QAttention", QAttention},
  };
}

}  // namespace radeonml::ops
