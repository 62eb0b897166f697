// Unique. Each slice gets one key, the keys are sorted, and each run of equal keys gives one
// output.

#include <algorithm>
#include <string>

#include "ops/algorithms/scan.h"
#include "ops/algorithms/search.h"
#include "ops/algorithms/sort.h"
#include "ops/common.h"
#include "ops/complex.h"
#include "ops/maths.h"
#include "ops/registry.h"
#include "ops/strings.h"

namespace radeonml::ops {
namespace {

/// For each string, a number that orders it by its text.
Tensor StringKeys(const Node& node, const Tensor& strings) {
  const Dims numbers = node.Host(strings).ToInts();
  const auto text = [&](int64_t number) -> const std::string& {
    return node.strings().Text(number);
  };
  Dims sorted = numbers;
  std::ranges::sort(sorted, {}, text);
  Dims ranks;
  for (const int64_t number : numbers) {
    ranks.push_back(std::ranges::lower_bound(sorted, text(number), {}, text) - sorted.begin());
  }
  const Shape& shape = strings.shape();
  return FromHost(strings, HostTensor::FromInts(DType::kInt32, shape.dims(), ranks), shape);
}

/// Numbers that order as the input's elements do. A complex one has two, along a further axis.
Tensor Comparable(const Node& node) {
  const Tensor& x = node.Input(0);
  if (node.InputType(0) == DType::kString) return StringKeys(node, x);
  if (x.dtype() == DType::kBool) return Narrowed(x, DType::kUInt8);
  return IsComplex(node.InputType(0)) ? PartsOf(node, 0) : x;
}

/// A position in `sorted` that holds `key`, the same for equal keys. All NaNs are equal, and last.
Expr PlaceOf(const Expr& key, const Tensor& sorted, const Index& at) {
  return Select(IsNan(key), sorted.Dim(0) - 1, CountBelow(sorted, at, 0, key));
}

/// One key for each row, which orders the rows as a dictionary would. The ranks within two
/// neighbouring columns make one key, so each step halves the columns.
Tensor RowKeys(Tensor keys) {
  const Size rows = keys.Dim(0);
  while (keys.Dim(1) > 1) {
    const Tensor sorted = InOrder(keys, 0, SortedOrder(keys, 0, Direction::kAscending));
    const Tensor ranks = Map(keys.shape(), [&](const Index& at) {
      return Cast(PlaceOf(keys[at], sorted, at), DType::kInt64);
    });
    keys = Stored(Map({rows, Size::Opaque(CeilDiv(keys.Dim(1), 2))}, [&](const Index& at) {
      const Expr second = Min(at[1] * 2 + 1, keys.Dim(1) - 1);
      return ranks[{at[0], at[1] * 2}] * rows + ranks[{at[0], second}];
    }));
  }
  return Map({rows}, [&](const Index& at) { return keys[{at[0], IndexLiteral(0)}]; });
}

/// The outputs after the first.
struct Uniques {
  Tensor firsts;
  Tensor inverse;
  Tensor counts;
};

/// In the order of their keys. The host reads how many there are.
Uniques SortedUniques(const Node& node, const Tensor& keys) {
  const Size& length = keys.Dim(0);
  const Tensor order = SortedOrder(keys, 0, Direction::kAscending);
  const Tensor sorted = Stored(InOrder(keys, 0, order));
  const Tensor starts_run = Map({length}, [&](const Index& at) {
    const Expr before = sorted[{Max(at[0] - 1, 0)}];
    return Cast(at[0] == 0 || (sorted[at] != before && !IsNan(before)), order.dtype());
  });
  const Tensor seen = Scanned(Op::kAdd, starts_run, 0, /*exclusive=*/false);

  const Values kept = {order, sorted, seen};
  const Keeping keeping = node.Keep(kept);
  const Tensor last = Map({}, [&](const Index&) { return seen[{(length - 1).expr()}]; });
  const Size count(node.HostValues(last).front());

  const Tensor starts =
      Map({count + 1}, [&](const Index& at) { return CountBelow(seen, at, 0, at[0] + 1); });
  return {
      .firsts = Map({count}, [&](const Index& at) { return OnLine(order, at, 0, starts[at]); }),
      .inverse = Map(
          {length},
          [&](const Index& at) { return OnLine(seen, at, 0, PlaceOf(keys[at], sorted, at)) - 1; }),
      .counts = Map({count}, [&](const Index& at) { return starts[{at[0] + 1}] - starts[at]; })};
}

Uniques InOrderOfAppearance(const Uniques& uniques) {
  const Tensor order = SortedOrder(uniques.firsts, 0, Direction::kAscending);
  const Tensor firsts = InOrder(uniques.firsts, 0, order);
  const Tensor places = Map(firsts.shape(), [&](const Index& at) {
    return CountBelow(firsts, at, 0, uniques.firsts[at]);
  });
  return {firsts, InOrder(places, 0, uniques.inverse), InOrder(uniques.counts, 0, order)};
}

/// A row for each position along `axis`.
Tensor Rows(const Tensor& x, int axis) {
  const Shape slice = x.shape().Without(axis);
  return Map({x.Dim(axis), slice.Count()},
             [&](const Index& at) { return x[Unflatten(at[1], slice).Inserted(axis, at[0])]; });
}

std::vector<Tensor> Unique(const Node& node) {
  Tensor x = node.Input(0);
  Tensor comparable = Comparable(node);
  if (!node.Has("axis")) {
    const Shape flat = {x.shape().Count()};
    comparable = Reshaped(comparable, flat.Joined(comparable.shape().From(x.Rank())));
    x = Reshaped(x, flat);
  }
  const int axis = node.Axis(node.Get<int64_t>("axis", 0), x.Rank());
  Uniques uniques = SortedUniques(node, RowKeys(Rows(comparable, axis)));
  if (!node.Flag("sorted")) uniques = InOrderOfAppearance(uniques);

  const Tensor y = Map(x.shape().With(axis, uniques.firsts.Dim(0)), [&](const Index& at) {
    return OnLine(x, at, axis, uniques.firsts[{at[axis]}]);
  });
  return {y, Narrowed(uniques.firsts, DType::kInt64), Narrowed(uniques.inverse, DType::kInt64),
          Narrowed(uniques.counts, DType::kInt64)};
}

}  // namespace

Family UniqueOperators() { return {{"Unique", Unique}}; }

}  // namespace radeonml::ops
