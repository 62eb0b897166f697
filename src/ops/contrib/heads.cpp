#include "ops/contrib/heads.h"

#include <array>

#include "ops/algorithms/reduce.h"
#include "ops/common.h"
#include "ops/contrib/compose.h"
#include "ops/maths.h"

namespace radeonml::ops::contrib {
namespace {

void CheckShapes(const Node& node, const Projections& heads) {
  const Shape& q = heads.queries.shape();
  const Shape& k = heads.keys.shape();
  const Shape& v = heads.values.shape();
  node.Require(k[0] == q[0] && k[3] == q[3] && k[1] > 0 && q[1] % k[1] == 0,
               "the keys do not fit the queries");
  node.Require(k.Slice(0, 3) == v.Slice(0, 3), "the values do not fit the keys");
}

/// The softmax over the last axis, where `sink` of an index is a further score, or is null.
Tensor Weights(const Tensor& scores, const IndexFunction& sink, DType to) {
  const std::array last = {scores.Rank() - 1};
  const Tensor greatest = Reduced(Op::kMax, scores, last);
  // A sink far above all scores makes the total infinite, and so the weights 0, as they should be.
  const auto exponential = [&](const Expr& score, const Index& at) {
    return Exp(score - greatest[at]);
  };
  const Tensor sum = Reduced(Op::kAdd, scores.shape(), last,
                             [&](const Index& at) { return exponential(scores[at], at); });
  return Map(scores.shape(), [&](const Index& at) {
    const Expr total = sink ? sum[at] + exponential(sink(at), at) : sum[at];
    const Expr is_masked = greatest[at] == -kInfinity;
    return Narrow(Select(is_masked, 0, exponential(scores[at], at) / total), to);
  });
}

}  // namespace

Tensor Heads(const Tensor& x, const Size& first, const Size& count, const Size& size) {
  return Map({x.Dim(0), count, x.Dim(1), size},
             [&](const Index& at) { return x[{at[0], at[2], first + at[1] * size + at[3]}]; });
}

Tensor Heads(const Node& node, const Tensor& x, const Size& count) {
  node.Require(x.Rank() == 3, "an input needs the axes of batch, token and channel");
  node.Require(count > 0 && x.Dim(2) % count == 0, "{} channels do not divide into {} heads",
               x.Dim(2), count);
  return Heads(x, 0, count, x.Dim(2) / count);
}

Tensor Merged(const Tensor& heads) {
  const Shape& shape = heads.shape();
  const Tensor by_token = Map({shape[0], shape[2], shape[1], shape[3]},
                              [&](const Index& at) { return heads[{at[0], at[2], at[1], at[3]}]; });
  return Reshaped(by_token, {shape[0], shape[2], shape[1] * shape[3]});
}

Tensor Appended(const Node& node, const Tensor& past, const Tensor& heads) {
  return past.IsNull() ? heads : Call(node, "Concat", {past, heads}, {{"axis", int64_t{2}}});
}

Tensor Rotated(const Node& node, const Tensor& x, int cosines, bool is_interleaved,
               const PositionOf& position) {
  const Tensor& cos = node.Input(cosines);
  const Tensor sin = Shaped(node, cosines + 1, cos.shape());
  node.Require(cos.Rank() == 2 && cos.Dim(1) > 0 && cos.Dim(1) * 2 <= x.Dim(3),
               "the cosines need from 1 to {} columns", x.Dim(3) / 2);
  const Size& pairs = cos.Dim(1);
  return Map(x.shape(), [&](const Index& at) {
    const Expr pair = is_interleaved ? at[3] / 2 : at[3] % pairs;
    const Expr side = is_interleaved ? at[3] % 2 : at[3] / pairs;
    const Expr partner = is_interleaved ? pair * 2 + 1 - side : pair + (1 - side) * pairs;
    const Index angle = {node.CheckedPosition(position(at[0], at[2], pair), cos.Dim(0)), pair};
    const Expr cross = x[at.With(3, partner)] * sin[angle];
    return If(at[3] < pairs * 2, x[at] * cos[angle] + Select(side == 0, -cross, cross), x[at]);
  });
}

Expr WithBias(const Expr& score, const Expr& bias) {
  return Select(bias == -kInfinity, bias, score + bias);
}

Attended Attend(const Node& node, const Projections& heads, std::optional<float> scale,
                const Score& score, const Tensor& sinks) {
  CheckShapes(node, heads);
  // The heads that share keys get an axis of their own, so that they are part of M in one GEMM.
  const Shape& shape = heads.queries.shape();
  const Shape grouping = {heads.keys.Dim(1), shape[1] / heads.keys.Dim(1)};
  const auto head = [&](const Index& at) { return Flatten(at.Slice(1, 3), grouping); };
  const auto ungrouped = [&](const Index& at) { return at.Spliced(1, 2, {head(at)}); };
  const Shape grouped = shape.Spliced(1, 1, grouping);

  // The products stay in float32, because they may overflow float16 until they are scaled.
  const Tensor products = Map(grouped.With(4, heads.keys.Dim(2)), [&](const Index& at) {
    return Widen(Dot(
        {shape[3]}, [&](const Index& k) { return heads.queries[ungrouped(at.With(4, k[0]))]; },
        [&](const Index& k) { return heads.keys[{at[0], at[1], at[4], k[0]}]; }));
  });
  const DType real = ComputeType(products.dtype());
  const Expr factor = scale ? Literal(real, *scale) : 1 / Sqrt(Cast(shape[3].expr(), real));
  const auto scaled = [&](const Index& at) { return Widen(products[at]) * factor; };
  const Tensor scores =
      Map(products.shape(), [&](const Index& at) { return score(scaled(at), ungrouped(at)); });
  const IndexFunction sink = [&](const Index& at) { return Widen(sinks[{head(at)}]); };
  const Tensor weights = Weights(scores, sinks.IsNull() ? nullptr : sink, heads.queries.dtype());
  const Tensor y = Map(grouped.With(4, heads.values.Dim(3)), [&](const Index& at) {
    return Dot(
        {weights.Dim(4)}, [&](const Index& k) { return weights[at.With(4, k[0])]; },
        [&](const Index& k) { return heads.values[{at[0], at[1], k[0], at[4]}]; });
  });
  const auto by_head = [&](const Tensor& x) { return Reshaped(x, shape.With(3, x.Dim(4))); };
  return {by_head(Map(products.shape(), scaled)), by_head(scores), by_head(weights), by_head(y)};
}

std::optional<float> StatedScale(const Node& node) {
  const float scale = node.Float("scale");
  return scale != 0 ? std::optional(scale) : std::nullopt;
}

Tensor MergedAttention(const Node& node, const Projections& heads, const Score& score,
                       const Tensor& sinks) {
  return Merged(Attend(node, heads, StatedScale(node), score, sinks).output);
}

}  // namespace radeonml::ops::contrib
