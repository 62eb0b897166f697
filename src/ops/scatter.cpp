// Operators that write elements at positions from data.

#include <fmt/ranges.h>

#include "ops/algorithms/scattered.h"
#include "ops/bits.h"
#include "ops/common.h"
#include "ops/complex.h"
#include "ops/indices.h"
#include "ops/maths.h"
#include "ops/registry.h"
#include "ops/window.h"

namespace radeonml::ops {
namespace {

using Scatter = Tensor (*)(const Node&);

std::optional<Op> Reduction(const Node& node) {
  const std::string_view name =
      node.OneOf("reduction", {"none", "add", "mul", "max", "min", "mean"});
  if (name == "none") return std::nullopt;
  const bool is_bool = node.Input(0).dtype() == DType::kBool;
  if ((name == "add" || name == "mean") && !is_bool) return Op::kAdd;
  if (name == "mul" && !is_bool) return Op::kMul;
  return name == "add" || name == "max" ? Op::kMax : Op::kMin;
}

/// Of each element and its updates. Integers round down, and are summed in halves, which cannot
/// overflow.
Tensor Mean(const Node& node, Scatter scatter) {
  const auto sum = [&](const std::function<Expr(const Expr&)>& term) {
    return scatter(node.WithInputs(
        {Elementwise(node.Input(0), term), node.Input(1), Elementwise(node.Input(2), term)}));
  };
  const DType dtype = node.Input(0).dtype();
  const Tensor counts = sum([](const Expr&) { return Literal(DType::kInt64, 1); });
  if (IsFloat(dtype)) {
    const Tensor total = sum(Widen);
    return Map(total.shape(), [&](const Index& at) {
      return Narrow(total[at] / Cast(counts[at], total.dtype()), dtype);
    });
  }
  // With this offset no number is negative, and so division rounds down.
  const Expr offset = Literal(DType::kUInt64, Scalar{IsSigned(dtype) ? uint64_t{1} << 63U : 0});
  const auto raised = [&](const Expr& x) { return Cast(x, DType::kUInt64) + offset; };
  const Tensor high = sum([&](const Expr& x) { return raised(x) >> 32; });
  const Tensor low = sum([&](const Expr& x) { return raised(x) & UINT32_MAX; });
  return Map(low.shape(), [&](const Index& at) {
    const Expr count = Cast(counts[at], DType::kUInt64);
    return Cast(
        ((high[at] / count) << 32) + (((high[at] % count) << 32) + low[at]) / count - offset,
        dtype);
  });
}

/// Of the reductions, strings have none, and complex numbers only sums.
Operator Reducing(Scatter scatter) {
  return [scatter](const Node& node) {
    if (!Reduction(node)) return scatter(node);
    const std::string& name = node.String("reduction");
    const DType dtype = node.InputType(0);
    node.Require(IsComplex(dtype) ? name == "add" : IsComputable(dtype), "{} has no reduction {:?}",
                 dtype, name);
    return name == "mean" ? Mean(node, scatter) : ByParts(node, scatter);
  };
}

/// `whole`, with `corner` in place of its first elements along each axis.
Tensor Overlaid(const Tensor& whole, const Tensor& corner) {
  if (AreIdentical(whole.shape(), corner.shape())) return corner;
  return Map(whole.shape(), [&](const Index& at) {
    Expr covered = Bool(true);
    for (int axis = 0; axis < at.Rank(); ++axis) covered = covered && at[axis] < corner.Dim(axis);
    return If(covered, corner[at], whole[at]);
  });
}

Tensor ScatterElements(const Node& node) {
  const Tensor& data = node.Input(0);
  const Tensor& updates = node.Input(2);
  const int axis = ElementAxis(node);
  node.Require(updates.shape() == node.Input(1).shape(),
               "the updates and the indices differ in shape");
  if (updates.IsEmpty()) return data;
  const Tensor targets = Elementwise(node.Input(1), [&](const Expr& index) {
    return Cast(node.CheckedIndex(index, data.Dim(axis)), PositionType(data.Dim(axis)));
  });
  return Overlaid(data, Scattered(data, axis, targets, updates, Reduction(node)));
}

/// Both the data and the updates are matrices here, with a slice in each row.
Tensor ScatterND(const Node& node) {
  const Tensor& data = node.Input(0);
  const Tensor& updates = node.Input(2);
  const IndexTuples tuples(node, 0);
  const Shape needed = tuples.shape().Joined(tuples.slice());
  node.Require(updates.shape() == needed, "the updates need the shape [{}]",
               fmt::join(needed.hints(), ", "));
  if (updates.IsEmpty()) return data;
  const Size rows = tuples.extents().Count();
  const Size count = tuples.shape().Count();
  const Size width = tuples.slice().Count();
  const Tensor targets = Map({count, 1}, [&](const Index& at) {
    return Cast(Flatten(tuples[Unflatten(at[0], tuples.shape())], tuples.extents()),
                PositionType(rows));
  });
  return Reshaped(Scattered(Reshaped(data, {rows, width}), 0, targets,
                            Reshaped(updates, {count, width}), Reduction(node)),
                  data.shape());
}

Tensor TensorScatter(const Node& node) {
  const Tensor& cache = node.Input(0);
  const Tensor& update = node.Input(1);
  const int axis = node.Axis("axis", cache.Rank());
  node.Require(axis > 0, "the sequence cannot lie along axis 0, which is the batch");
  node.Require(update.Rank() == cache.Rank() && update.Dim(axis) <= cache.Dim(axis) &&
                   update.shape().Without(axis) == cache.shape().Without(axis),
               "the update needs the shape of the cache, and may be shorter along axis {}", axis);
  const Tensor starts = node.HasInput(2) ? node.Input(2) : Zeros(DType::kInt64, {cache.Dim(0)});
  node.Require(starts.shape() == Shape{cache.Dim(0)}, "{} sequences need a write index each",
               cache.Dim(0));
  const Size& room = cache.Dim(axis);
  const bool wraps = node.OneOf("mode", {"linear", "circular"}) == "circular";
  return Map(cache.shape(), [&](const Index& at) {
    const Expr start = starts[{at[0]}];
    const Expr offset =
        wraps ? (at[axis] - ToIndex(FlooredRemainder(start, Literal(start.dtype(), room)), room)) %
                    room
              : at[axis] - node.CheckedPosition(start, room - update.Dim(axis) + 1);
    return If(IsWithin(offset, update.Dim(axis)), update[at.With(axis, offset)], cache[at]);
  });
}

Tensor MaxUnpool(const Node& node) {
  const Tensor& x = node.Input(0);
  node.Require(x.Rank() >= 3, "the input needs at least 3 axes");
  node.Require(node.Input(1).shape() == x.shape(), "the input and the indices differ in shape");
  const Shape shape =
      node.HasInput(2)
          ? CheckedShape(node, node.HostSizes(2))
          : x.shape().Slice(0, 2).Joined(
                Window::Transposed(node, x.shape().From(2), Shape::Of(node.Ints("kernel_shape")))
                    .OutputShape());
  node.Require(shape.Rank() == x.Rank(), "the output shape needs {} values", x.Rank());
  const Size count = shape.Count();
  RequireTargets(node, x.shape(), shape);
  const Shape flat = {x.shape().Count()};
  const Tensor targets = Elementwise(Reshaped(node.Input(1), flat), [&](const Expr& index) {
    return Cast(node.CheckedPosition(index, count), PositionType(count));
  });
  return Reshaped(Scattered(Zeros(x.dtype(), {count}), 0, targets, Reshaped(x, flat), {}), shape);
}

}  // namespace

Family ScatterOperators() {
  return {
      {"MaxUnpool", MaxUnpool},
      {"Scatter", ScatterElements},
      {"ScatterElements", Reducing(ScatterElements)},
      {"ScatterND", Reducing(ScatterND)},
      {"TensorScatter", TensorScatter},
  };
}

}  // namespace radeonml::ops
