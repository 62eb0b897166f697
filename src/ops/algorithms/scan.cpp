// A scan in levels: an element starts from the scanned totals of the blocks before its own.

#include "ops/algorithms/scan.h"

#include "ops/maths.h"

namespace radeonml::ops {
namespace {

constexpr int64_t kBlock = 16;

Tensor BlockTotals(const Monoid& monoid, const Tensor& x, int axis) {
  const Size blocks = CeilDiv(x.Dim(axis), kBlock);
  // An opaque size lets all levels share their kernels.
  const Shape shape = x.shape().With(axis, blocks.symbolic() ? Size::Opaque(blocks) : blocks);
  return Map(shape, [&](const Index& at) {
    return Fold(monoid.neutral, kBlock, kBlock, [&](const Expr& total, const Expr& i) {
      const Expr position = at[axis] * kBlock + i;
      return monoid.combine(total,
                            If(position < x.Dim(axis), x[at.With(axis, position)], monoid.neutral));
    });
  });
}

}  // namespace

Tensor Scanned(const Monoid& monoid, const Tensor& x, int axis, bool exclusive) {
  const Tensor carried =
      x.Dim(axis) > kBlock ? Scanned(monoid, BlockTotals(monoid, x, axis), axis, true) : Tensor();
  return Map(x.shape(), [&](const Index& at) {
    const Expr block = at[axis] / kBlock;
    const Expr first = carried.IsNull() ? monoid.neutral : carried[at.With(axis, block)];
    return Fold(first, at[axis] % kBlock + (exclusive ? 0 : 1), kBlock,
                [&](const Expr& total, const Expr& i) {
                  return monoid.combine(total, x[at.With(axis, block * kBlock + i)]);
                });
  });
}

Tensor Scanned(Op combiner, const Tensor& x, int axis, bool exclusive) {
  const auto combine = [&](const Expr& a, const Expr& b) { return Binary(combiner, a, b); };
  return Scanned({combine, Neutral(combiner, x.dtype())}, x, axis, exclusive);
}

}  // namespace radeonml::ops
