#include "ops/algorithms/search.h"

#include "ops/common.h"

namespace radeonml::ops {

Expr PartitionPoint(const Expr& first, const Expr& last, const Size& longest,
                    const Predicate& holds) {
  const Size steps = BitWidthOf(longest);
  const DType bits_type = BitWidth(first.dtype()) == 32 ? DType::kUInt32 : DType::kUInt64;
  // Strides that halve need only one number of state, where an interval would need two.
  return Fold(first, steps, steps, [&](const Expr& found, const Expr& step) {
    const Expr stride = Binary(Op::kShl, Literal(bits_type, 1), steps - 1 - step);
    const Expr further = found + Cast(stride, found.dtype());
    return Select(further <= last && holds(further - 1), further, found);
  });
}

Expr CountBelow(const Tensor& sorted, const Index& at, int axis, const Expr& value) {
  const Size& length = sorted.Dim(axis);
  const DType type = PositionType(length);
  return PartitionPoint(Literal(type, 0), Literal(type, length), length, [&](const Expr& position) {
    return OnLine(sorted, at, axis, position) < value;
  });
}

}  // namespace radeonml::ops
