// A scan in levels: an element starts from the scanned totals of the blocks before its own.

#include "ops/algorithms/scan.h"

#include "ops/maths.h"

namespace radeonml::ops {
namespace {

constexpr int64_t kBlock = 16;

Tensor BlockTotals(Op combiner, const Tensor& x, int axis) {
  const Size blocks = CeilDiv(x.Dim(axis), kBlock);
  // An opaque size lets all levels share their kernels.
  const Shape shape = x.shape().With(axis, blocks.symbolic() ? Size::Opaque(blocks) : blocks);
  return Map(shape, [&](const Index& at) {
    return Reduce(combiner, {kBlock}, [&](const Index& k) {
      const Expr position = at[axis] * kBlock + k[0];
      return If(position < x.Dim(axis), x[at.With(axis, position)], Neutral(combiner, x.dtype()));
    });
  });
}

}  // namespace

Tensor Scanned(Op combiner, const Tensor& x, int axis, bool exclusive) {
  const Tensor carried = x.Dim(axis) > kBlock
                             ? Scanned(combiner, BlockTotals(combiner, x, axis), axis, true)
                             : Tensor();
  return Map(x.shape(), [&](const Index& at) {
    const Expr block = at[axis] / kBlock;
    const Expr first =
        carried.IsNull() ? Neutral(combiner, x.dtype()) : carried[at.With(axis, block)];
    return Fold(first, at[axis] % kBlock + (exclusive ? 0 : 1), kBlock,
                [&](const Expr& total, const Expr& i) {
                  return Binary(combiner, total, x[at.With(axis, block * kBlock + i)]);
                });
  });
}

}  // namespace radeonml::ops
