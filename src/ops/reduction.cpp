// Reductions along axes, and their running forms.

#include <set>

#include "ops/algorithms/reduce.h"
#include "ops/algorithms/scan.h"
#include "ops/common.h"
#include "ops/maths.h"
#include "ops/registry.h"

namespace radeonml::ops {
namespace {

using Axes = std::span<const int>;
/// Gives a result of any type, in which the reduced axes are kept.
using Reducer = std::function<Tensor(const Tensor& x, Axes axes)>;

Tensor Finished(const Node& node, const Tensor& reduced, Axes axes, DType dtype) {
  const Tensor y = Narrowed(reduced, dtype);
  return node.Flag("keepdims") ? y : Squeezed(y, axes);
}

Operator Reduction(const Reducer& reduce) {
  return [reduce](const Node& node) {
    const Tensor& x = node.Input(0);
    const Dims listed = node.List("axes", 1).dims();
    std::set<int> distinct;
    for (const int64_t axis : listed) distinct.insert(node.Axis(axis, x.Rank()));
    std::vector<int> axes(distinct.begin(), distinct.end());
    if (axes.empty() && !node.Flag("noop_with_empty_axes")) axes = AxesBetween(0, x.Rank());
    return Finished(node, reduce(x, axes), axes, x.dtype());
  };
}

Operator Reduction(Op combiner) {
  return Reduction([combiner](const Tensor& x, Axes axes) { return Reduced(combiner, x, axes); });
}

Reducer SumOf(Expr (*term)(const Expr&)) {
  return [term](const Tensor& x, Axes axes) {
    return Reduced(Op::kAdd, x.shape(), axes, [&](const Index& at) { return term(Widen(x[at])); });
  };
}

Tensor Mean(const Tensor& x, Axes axes) {
  // The mean of 32-bit integers fits their type even where the sum does not.
  const DType sum =
      IsInteger(x.dtype()) && BitWidth(x.dtype()) < 64 ? DType::kInt64 : ComputeType(x.dtype());
  return Averaged(x.shape(), axes, [&](const Index& at) { return Cast(x[at], sum); });
}

Tensor LogSum(const Tensor& x, Axes axes) { return Elementwise(SumOf(Real)(x, axes), Log); }

Tensor LogSumExp(const Tensor& x, Axes axes) {
  const Tensor shift = Elementwise(Reduced(Op::kMax, x, axes), [](const Expr& greatest) {
    return Select(Abs(Real(greatest)) < kInfinity, Real(greatest), 0);
  });
  const Tensor rest =
      LogSumExpOfShifted(x.shape(), axes, [&](const Index& at) { return Real(x[at]) - shift[at]; });
  return Map(rest.shape(), [&](const Index& at) { return rest[at] + shift[at]; });
}

Operator ArgReduction(Op combiner) {
  return [combiner](const Node& node) {
    const Tensor& x = node.Input(0);
    const int axis = node.Axis("axis", x.Rank());
    node.Require(x.Dim(axis) > 0 || x.shape().Without(axis).Count() == 0, "axis {} is empty", axis);
    const Tie tie = node.Flag("select_last_index") ? Tie::kLast : Tie::kFirst;
    return Finished(node, PositionOfExtreme(combiner, x, {&axis, 1}, tie), {&axis, 1},
                    DType::kInt64);
  };
}

Operator Cumulative(Op combiner) {
  return [combiner](const Node& node) {
    const Tensor& x = node.Input(0);
    const int axis = node.Axis(node.HostSize(1).value(), x.Rank());
    const auto turned = [&](const Index& at) {
      return node.Flag("reverse") ? at.With(axis, x.Dim(axis) - 1 - at[axis]) : at;
    };
    const Tensor terms = Map(x.shape(), [&](const Index& at) { return Widen(x[turned(at)]); });
    const Tensor totals = Scanned(combiner, terms, axis, node.Flag("exclusive"));
    return Map(x.shape(), [&](const Index& at) { return Narrow(totals[turned(at)], x.dtype()); });
  };
}

Expr LogAddExp(const Expr& a, const Expr& b) {
  const Expr gap = Select(a == b, 0, Abs(a - b));  // Equal infinities have no difference.
  return Max(a, b) + Unary(Op::kLog1p, Exp(-gap));
}

Tensor LogCumSumExp(const Node& node) {
  const Tensor terms = Elementwise(node.Input(0), Widen);
  const Monoid sum = {LogAddExp, Literal(terms.dtype(), -kInfinity)};
  return Narrowed(Scanned(sum, terms, node.Axis("axis", terms.Rank()), /*exclusive=*/false),
                  node.Input(0).dtype());
}

}  // namespace

Family ReductionOperators() {
  return {
      {"ArgMax", ArgReduction(Op::kMax)},
      {"ArgMin", ArgReduction(Op::kMin)},
      {"CumProd", Cumulative(Op::kMul)},
      {"CumSum", Cumulative(Op::kAdd)},
      {"LogCumSumExp", LogCumSumExp},
      {"ReduceL1", Reduction(SumOf(Abs))},
      {"ReduceL2", Reduction([](const Tensor& x, Axes axes) { return Norm(x, axes, 2); })},
      {"ReduceLogSum", Reduction(LogSum)},
      {"ReduceLogSumExp", Reduction(LogSumExp)},
      {"ReduceMax", Reduction(Op::kMax)},
      {"ReduceMean", Reduction(Mean)},
      {"ReduceMin", Reduction(Op::kMin)},
      {"ReduceProd", Reduction(Op::kMul)},
      {"ReduceSum", Reduction(Op::kAdd)},
      {"ReduceSumSquare", Reduction(SumOf(Square))},
  };
}

}  // namespace radeonml::ops
