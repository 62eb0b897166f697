// Det and Inverse, by Gaussian elimination with partial pivoting. Each column takes a reduction and
// a map.

#include <cmath>
#include <limits>

#include "ops/algorithms/reduce.h"
#include "ops/common.h"
#include "ops/maths.h"
#include "ops/registry.h"

namespace radeonml::ops {
namespace {

/// The row, from `k` on, with the largest entry in column `k`.
Tensor PivotRows(const Tensor& matrices, const Expr& k) {
  const Tensor candidates = Map(matrices.shape().Slice(0, 2), [&](const Index& at) {
    return Select(at[1] < k, -1, Abs(matrices[at.Joined({k})]));
  });
  return PositionOfExtreme(Op::kMax, candidates, AxesBetween(1, 2), Tie::kFirst);
}

/// Matrices of the same determinants, with zeros below the diagonal in column `k`.
Tensor Eliminated(const Tensor& matrices, const Expr& k) {
  const Tensor pivot_rows = PivotRows(matrices, k);
  return Stored(Map(matrices.shape(), [&](const Index& at) {
    const Expr pivot_row = ToIndex(pivot_rows[at.Slice(0, 2)], matrices.Dim(1));
    const Expr pivot = matrices[{at[0], pivot_row, k}];
    const Expr above = matrices[at.With(1, pivot_row)];
    // Row k changes places with the pivot's, and is negated to make up for that.
    const auto own = [&](const Expr& column) {
      return If(at[1] == pivot_row, -matrices[{at[0], k, column}], matrices[at.With(2, column)]);
    };
    const Expr below = own(at[2]) - Select(pivot == 0, 0, own(k) / pivot) * above;
    return If(at[1] < k, matrices[at], If(at[1] == k, above, below));
  }));
}

/// Where a partial product could leave the range of the type, logarithms are added instead.
Tensor DiagonalProducts(const Tensor& matrices) {
  const auto over_diagonal = [&](Op combiner, const auto& term) {
    return Map({matrices.Dim(0)}, [&](const Index& at) {
      return Reduce(combiner, {matrices.Dim(1)},
                    [&](const Index& i) { return term(matrices[{at[0], i[0], i[0]}]); });
    });
  };
  const Tensor product = over_diagonal(Op::kMul, [](const Expr& x) { return x; });
  const Tensor sign = over_diagonal(
      Op::kMul, [](const Expr& x) { return Select(x < 0, Literal(x.dtype(), -1), 1); });
  const Tensor gain = over_diagonal(Op::kAdd, [](const Expr& x) { return Max(Log(Abs(x)), 0); });
  const Tensor loss = over_diagonal(Op::kAdd, [](const Expr& x) { return Min(Log(Abs(x)), 0); });
  const double range =
      -std::log(matrices.dtype() == DType::kFloat64 ? std::numeric_limits<double>::min()
                                                    : double{std::numeric_limits<float>::min()});
  return Map(product.shape(), [&](const Index& at) {
    return Select(gain[at] < range && loss[at] > -range, product[at],
                  sign[at] * Exp(gain[at] + loss[at]));
  });
}

Shape BatchOfSquares(const Node& node) {
  const Tensor& x = node.Input(0);
  node.Require(x.Rank() >= 2 && x.Dim(x.Rank() - 2) == x.shape().back(),
               "the last two axes must make square matrices");
  return x.shape().Slice(0, x.Rank() - 2);
}

/// Gauss-Jordan elimination, with the identity beside each matrix.
Tensor Inverse(const Node& node) {
  const Tensor& x = node.Input(0);
  const Size count = BatchOfSquares(node).Count();
  if (x.IsEmpty()) return x;
  const Size& order = x.shape().back();
  const Tensor given = Elementwise(Reshaped(x, {count, order, order}), Widen);
  Tensor both = Stored(Map({count, order, order * 2}, [&](const Index& at) {
    return If(at[2] < order, given[at], Cast(at[2] == at[1] + order, given.dtype()));
  }));
  for (int64_t left = order.value(); left > 0; --left) {
    const Expr k = order.expr() - Size::Symbolic(left + 1) + 1;
    const Tensor pivot_rows = PivotRows(both, k);
    both = Stored(Map(both.shape(), [&](const Index& at) {
      const Expr pivot_row = ToIndex(pivot_rows[at.Slice(0, 2)], order);
      const Expr unit = both[at.With(1, pivot_row)] / both[{at[0], pivot_row, k}];
      const Expr row = Select(at[1] == pivot_row, k, at[1]);
      return Select(at[1] == k, unit, both[at.With(1, row)] - both[{at[0], row, k}] * unit);
    }));
  }
  return Reshaped(
      Map(given.shape(),
          [&](const Index& at) { return Narrow(both[at.With(2, at[2] + order)], x.dtype()); }),
      x.shape());
}

Tensor Det(const Node& node) {
  const Tensor& x = node.Input(0);
  const Shape batch = BatchOfSquares(node);
  const Size& order = x.shape().back();
  Tensor matrices = Stored(Elementwise(Reshaped(x, {batch.Count(), order, order}), Widen));
  // The number of rows left is never 0 or 1, so it stays symbolic and all columns share kernels.
  for (int64_t left = order.value(); left > 1 && !x.IsEmpty(); --left) {
    matrices = Eliminated(matrices, order.expr() - Size::Symbolic(left));
  }
  return Narrowed(Reshaped(DiagonalProducts(matrices), batch), x.dtype());
}

}  // namespace

Family DeterminantOperators() { return {{"Det", Det}, {"com.microsoft:Inverse", Inverse}}; }

}  // namespace radeonml::ops
