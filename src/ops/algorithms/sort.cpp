// A merge sort in which every output of a pass finds its own element, so threads share nothing.

#include "ops/algorithms/sort.h"

#include "ops/algorithms/search.h"
#include "ops/common.h"
#include "ops/maths.h"

namespace radeonml::ops {
namespace {

Expr IsLess(const Expr& a, const Expr& b) { return a < b || (IsNan(b) && !IsNan(a)); }

struct Pass {
  Size width;   ///< Of the sorted runs that it merges in pairs.
  Size kept;    ///< How many elements of each pair's it keeps.
  Size length;  ///< Of all that it keeps.
};

Tensor Merged(const Tensor& keys, int axis, Direction direction, const Tensor& order,
              const Pass& pass) {
  return Map(order.shape().With(axis, pass.length), [&](const Index& at) {
    const auto entry = [&](const Expr& position) { return OnLine(order, at, axis, position); };
    const auto overtakes = [&](const Expr& right, const Expr& left) {
      const Expr a = OnLine(keys, at, axis, entry(right));
      const Expr b = OnLine(keys, at, axis, entry(left));
      return direction == Direction::kAscending ? IsLess(a, b) : IsLess(b, a);
    };
    const Expr begin = Cast(at[axis] / pass.kept * (pass.width * 2), order.dtype());
    const Expr here = begin + Cast(at[axis] % pass.kept, order.dtype());
    const Expr middle = Min(begin + pass.width, order.Dim(axis));
    const Expr end = Min(middle + pass.width, order.Dim(axis));

    // The outputs before this one use up the left run to `left`, and so the right one to `right`.
    const Expr sum = here + middle;
    const Expr left =
        PartitionPoint(Max(begin, sum - end), Min(here, middle), pass.width,
                       [&](const Expr& next) { return !overtakes(sum - next - 1, next); });
    const Expr right = sum - left;
    return entry(Select(right < end && (left == middle || overtakes(right, left)), right, left));
  });
}

}  // namespace

Tensor SortedOrder(const Tensor& keys, int axis, Direction direction) {
  return FirstInOrder(keys, axis, direction, keys.Dim(axis));
}

Tensor FirstInOrder(const Tensor& keys, int axis, Direction direction, const Size& count) {
  const DType type = PositionType(keys.Dim(axis));
  Tensor order = Map(keys.shape(), [&](const Index& at) { return Cast(at[axis], type); });
  // Opaque sizes let all passes share a kernel, but would keep constants from being folded.
  const bool folds =
      keys->knowledge == Knowledge::kConstant && !keys.shape().symbolic() && !count.symbolic();
  const auto size = [&](const Size& value) { return folds ? value : Size::Opaque(value); };
  // Once a run is as long as is wanted, each pass drops half of the elements.
  const Size longest = Max(count, 2);
  for (Size width = 1; width < order.Dim(axis);) {
    const Size before = order.Dim(axis);
    const Size kept = size(Min(width * 2, longest));
    const Size length = size(before / (width * 2) * kept + Min(before % (width * 2), kept));
    order = Merged(keys, axis, direction, order, {width, kept, length});
    width = kept;
  }
  return Truncated(order, axis, count);
}

Tensor InOrder(const Tensor& tensor, int axis, const Tensor& order) {
  return Map(order.shape(), [&](const Index& at) { return OnLine(tensor, at, axis, order[at]); });
}

}  // namespace radeonml::ops
