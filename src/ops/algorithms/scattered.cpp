// A scatter as a gather: once the updates are sorted by target, each output finds its own run.

#include "ops/algorithms/scattered.h"

#include "ops/algorithms/search.h"
#include "ops/algorithms/sort.h"

namespace radeonml::ops {

Tensor Scattered(const Tensor& data, int axis, const Tensor& targets, const Tensor& updates,
                 std::optional<Op> combiner) {
  const Size& count = targets.Dim(axis);
  const Tensor order = SortedOrder(targets, axis, Direction::kAscending);
  const Tensor sorted = InOrder(targets, axis, order);
  const Tensor starts = Map(targets.shape().With(axis, data.Dim(axis) + 1), [&](const Index& at) {
    return CountBelow(sorted, at, axis, at[axis]);
  });

  return Map(updates.shape().With(axis, data.Dim(axis)), [&](const Index& at) {
    const auto update = [&](const Expr& rank) {
      return OnLine(updates, at, axis, OnLine(order, at, axis, rank));
    };
    const Expr begin = starts[at];
    const Expr end = starts[at.With(axis, at[axis] + 1)];
    if (!combiner) return If(begin < end, update(end - 1), data[at]);
    return Fold(data[at], ToIndex(end - begin, count + 1), count,
                [&](const Expr& value, const Expr& i) {
                  return Binary(*combiner, value, update(begin + i));
                });
  });
}

}  // namespace radeonml::ops
