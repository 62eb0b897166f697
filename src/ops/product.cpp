// Matrix products.

#include <fmt/ranges.h>

#include <array>
#include <cmath>

#include "ops/common.h"
#include "ops/contrib/compose.h"
#include "ops/indices.h"
#include "ops/precision.h"
#include "ops/registry.h"

namespace radeonml::ops {
namespace {

Size InnerSize(const Node& node, const Size& left, const Size& right) {
  node.Require(left == right, "the inner sizes differ: {} against {}", left, right);
  return left.symbolic() ? right : left;
}

Tensor MatMul(const Node& node) {
  const Tensor& a = node.Input(0);
  const Tensor& b = node.Input(1);
  node.Require(a.Rank() > 0 && b.Rank() > 0, "a scalar is not a matrix");
  // A vector has no rows (on the left) or no columns (on the right), and no batch.
  const int a_batch = std::max(a.Rank() - 2, 0);
  const int b_batch = std::max(b.Rank() - 2, 0);
  const Shape rows = a.shape().Slice(a_batch, a.Rank() - 1);
  const Shape columns = b.shape().From(b_batch + 1);
  const Size depth = InnerSize(node, a.shape().back(), b.Dim(b_batch));
  const Shape batch =
      BroadcastShape(node, std::array{a.shape().Slice(0, a_batch), b.shape().Slice(0, b_batch)});

  const int first_column = batch.Rank() + rows.Rank();
  return Map(batch.Joined(rows).Joined(columns), [&](const Index& at) {
    return Dot(
        {depth}, [&](const Index& k) { return Broadcast(a, at.Slice(0, first_column).Joined(k)); },
        [&](const Index& k) { return Broadcast(b, at.Spliced(batch.Rank(), rows.Rank(), k)); });
  });
}

/// Integers are scaled in float64, unless the factor is whole.
Expr Scaled(const Expr& x, float factor) {
  if (IsFloat(x.dtype()) || factor == std::trunc(factor)) return x * factor;
  return Cast(Cast(x, DType::kFloat64) * factor, x.dtype());
}

Tensor Gemm(const Node& node) {
  const Tensor& a = node.Input(0);
  const Tensor& b = node.Input(1);
  node.Require(b.Rank() == 2 && (node.version() >= 29 ? a.Rank() > 0 : a.Rank() == 2),
               "A and B must be matrices");
  const int last = a.Rank() - 1;
  const int a_depth = node.Flag("transA") && last > 0 ? last - 1 : last;
  const int b_depth = node.Flag("transB") ? 1 : 0;
  const Size depth = InnerSize(node, a.Dim(a_depth), b.Dim(b_depth));
  const Shape shape = a.shape().Without(a_depth).Joined({b.Dim(1 - b_depth)});
  Tensor product = Map(shape, [&](const Index& at) {
    return Dot(
        {depth}, [&](const Index& k) { return a[at.Without(last).Inserted(a_depth, k[0])]; },
        [&](const Index& k) { return b[Index{at[last]}.Inserted(b_depth, k[0])]; });
  });

  const bool has_bias = node.HasInput(2) && node.Float("beta") != 0;
  node.Require(!has_bias || BroadcastsTo(node, node.Input(2), shape), "C does not broadcast to {}",
               shape.hints());
  if (!has_bias && node.Float("alpha") == 1) return product;
  const Tensor sums = Unrounded(product);
  return Map(shape, [&](const Index& at) {
    Expr y = Scaled(Widen(sums[at]), node.Float("alpha"));
    if (has_bias) y = y + Scaled(Widen(Broadcast(node.Input(2), at)), node.Float("beta"));
    return Narrow(y, a.dtype());
  });
}

Tensor GroupedMatMul(const Node& node) {
  const Tensor& x = node.Input(0);
  const Tensor& weights = node.Input(1);
  const Tensor& groups = node.Input(2);
  node.Require(
      x.Rank() == 2 && weights.Rank() == 3 && groups.Rank() == 2 && groups.Dim(0) == x.Dim(0),
      "the inputs need the shapes [M, K], [G, K, N] and [M, S]");
  RequireTargets(node, groups.shape(), {weights.Dim(0)});
  const int k_axis = node.Flag("transB") ? 2 : 1;
  const Size depth = InnerSize(node, x.Dim(1), weights.Dim(k_axis));
  const Size& columns = weights.Dim(3 - k_axis);
  const auto group = [&](const Index& at) {
    return node.CheckedPosition(groups[at.Slice(0, 2)], weights.Dim(0));
  };
  Tensor product = Map(groups.shape().Joined({columns}), [&](const Index& at) {
    return Dot(
        {depth}, [&](const Index& k) { return x[{at[0], k[0]}]; },
        [&](const Index& k) { return weights[Index{group(at), at[2]}.Inserted(k_axis, k[0])]; });
  });
  const Tensor bias = contrib::Shaped(node, 3, {weights.Dim(0), columns});
  if (bias.IsNull()) return product;
  return contrib::Plus(
      product, Map(product.shape(), [&](const Index& at) { return bias[{group(at), at[2]}]; }));
}

}  // namespace

Family ProductOperators() {
  return {{"Gemm", Gemm}, {"GroupedMatMul", GroupedMatMul}, {"MatMul", MatMul}};
}

}  // namespace radeonml::ops
