// A merge sort in which every output of a pass finds its own element, so threads share nothing.

#include "ops/algorithms/sort.h"

#include "ops/algorithms/search.h"
#include "ops/common.h"
#include "ops/maths.h"

namespace radeonml::ops {
namespace {

Expr IsLess(const Expr& a, const Expr& b) { return a < b || (IsNan(b) && !IsNan(a)); }

/// Merges each pair of neighbouring runs of `order`, which are sorted and `width` long.
Tensor Merged(const Tensor& keys, int axis, Direction direction, const Tensor& order,
              const Size& width) {
  return Map(keys.shape(), [&](const Index& at) {
    const auto entry = [&](const Expr& position) { return OnLine(order, at, axis, position); };
    const auto overtakes = [&](const Expr& right, const Expr& left) {
      const Expr a = OnLine(keys, at, axis, entry(right));
      const Expr b = OnLine(keys, at, axis, entry(left));
      return direction == Direction::kAscending ? IsLess(a, b) : IsLess(b, a);
    };
    const Expr here = Cast(at[axis], order.dtype());
    const Expr begin = Cast(at[axis] / (width * 2) * (width * 2), order.dtype());
    const Expr middle = Min(begin + width, keys.Dim(axis));
    const Expr end = Min(middle + width, keys.Dim(axis));

    // The outputs before this one use up the left run to `left`, and so the right one to `right`.
    const Expr sum = here + middle;
    const Expr left =
        PartitionPoint(Max(begin, sum - end), Min(here, middle), width,
                       [&](const Expr& next) { return !overtakes(sum - next - 1, next); });
    const Expr right = sum - left;
    return entry(Select(right < end && (left == middle || overtakes(right, left)), right, left));
  });
}

}  // namespace

Tensor SortedOrder(const Tensor& keys, int axis, Direction direction) {
  const DType type = PositionType(keys.Dim(axis));
  Tensor order = Map(keys.shape(), [&](const Index& at) { return Cast(at[axis], type); });
  // A marked width lets all passes share a kernel, but would keep constants from being folded.
  const bool folds = keys->knowledge == Knowledge::kConstant;
  for (int64_t width = 1; width < keys.Dim(axis); width *= 2) {
    order = Merged(keys, axis, direction, order, folds ? width : Size::Marked(width));
  }
  return order;
}

Tensor InOrder(const Tensor& tensor, int axis, const Tensor& order) {
  return Map(order.shape(), [&](const Index& at) { return OnLine(tensor, at, axis, order[at]); });
}

}  // namespace radeonml::ops
