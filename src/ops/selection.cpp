// Operators that pick elements by their values.

#include "ops/algorithms/reduce.h"
#include "ops/algorithms/scan.h"
#include "ops/algorithms/search.h"
#include "ops/algorithms/sort.h"
#include "ops/algorithms/top_k.h"
#include "ops/common.h"
#include "ops/complex.h"
#include "ops/indices.h"
#include "ops/registry.h"

namespace radeonml::ops {
namespace {

std::vector<Tensor> TopK(const Node& node) {
  const Tensor& x = node.Input(0);
  const int axis = node.Axis("axis", x.Rank());
  const Size k = node.HasInput(1) ? node.HostSize(1) : node.Int("k");
  node.Require(k >= 0 && k <= x.Dim(axis), "k is {}, and axis {} has {} elements", k, axis,
               x.Dim(axis));
  const bool largest = node.Get<int64_t>("largest", 1) != 0;
  const Tensor top =
      TopPositions(x, axis, largest ? Direction::kDescending : Direction::kAscending, k);
  return {InOrder(x, axis, top),
          Elementwise(top, [](const Expr& position) { return Cast(position, DType::kInt64); })};
}

Tensor Flat(const Tensor& x) { return Reshaped(x, {x.shape().Count()}); }

/// The row-major positions of the elements that are not zero. The host reads how many there are.
Tensor NonZeroPositions(const Node& node, const Tensor& x) {
  const Tensor flags = Elementwise(Flat(x), [&](const Expr& value) {
    return Cast(Cast(value, DType::kBool), PositionType(x.shape().Count()));
  });
  const Size count(node.HostValues(Reduced(Op::kAdd, flags, AxesBetween(0, 1))).front());
  const Tensor seen = Scanned(Op::kAdd, flags, 0, /*exclusive=*/false);
  return Map({count}, [&](const Index& at) { return CountBelow(seen, at, 0, at[0] + 1); });
}

Tensor NonZero(const Node& node) {
  Tensor x = node.Input(0);
  if (IsComplex(node.InputType(0))) {
    const Tensor parts = PartsOf(node, 0);
    x = Map(x.shape(), [&](const Index& at) {
      return Reduce(Op::kMax, {2}, [&](const Index& part) { return parts[at.Joined(part)] != 0; });
    });
  }
  const Tensor positions = NonZeroPositions(node, x);
  return Map({x.Rank(), positions.Dim(0)}, [&](const Index& at) {
    const Index found = Unflatten(ToIndex(positions[{at[1]}], x.shape().Count()), x.shape());
    Expr coordinate = IndexLiteral(0);
    for (int axis = 0; axis < x.Rank(); ++axis) {
      coordinate = Select(at[0] == axis, found[axis], coordinate);
    }
    return coordinate;
  });
}

Tensor Compress(const Node& node) {
  const Tensor x = node.Has("axis") ? node.Input(0) : Flat(node.Input(0));
  const int axis = node.Axis(node.Get<int64_t>("axis", 0), x.Rank());
  node.Require(node.Input(1).Rank() == 1, "the condition must be a vector");
  const Tensor positions = NonZeroPositions(node, node.Input(1));
  RequireTargets(node, positions.shape(), {x.Dim(axis)});
  return Map(x.shape().With(axis, positions.Dim(0)), [&](const Index& at) {
    return x[at.With(axis, node.CheckedPosition(positions[{at[axis]}], x.Dim(axis)))];
  });
}

}  // namespace

Family SelectionOperators() {
  return {{"Compress", Compress}, {"NonZero", NonZero}, {"TopK", TopK}};
}

}  // namespace radeonml::ops
