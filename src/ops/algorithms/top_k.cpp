// A tournament in two rounds. The keys of a line are dealt into buckets. The best k keys all lie in
// the k buckets that have the best winners, so only the winners and those buckets are sorted.

#include "ops/algorithms/top_k.h"

#include "ops/algorithms/packed_sort.h"
#include "ops/algorithms/reduce.h"
#include "ops/common.h"

namespace radeonml::ops {
namespace {

/// With fewer keys than this for each that is wanted, a second round costs more than it saves.
constexpr int64_t kFewestPerResult = 8;
/// One thread reads a bucket, so larger ones would leave a GPU idle.
constexpr int64_t kLargestBucket = 64;

/// The power of two at which both rounds sort about as many keys.
Size BucketSize(const Size& length, const Size& count) {
  int64_t size = 4;
  while (size < kLargestBucket && length >= count * (2 * size * size)) size *= 2;
  return Size::Symbolic(size);
}

/// The `count` smallest packed keys of each line, in order.
Tensor Smallest(const Shape& shape, const IndexFunction& packed, int axis, const Size& count) {
  if (count == 1) return Reduced(Op::kMin, shape, AxesBetween(axis, axis + 1), packed);
  const Size& length = shape[axis];
  const Size bucket_size = BucketSize(length, count);
  const Size buckets = Size::Opaque(CeilDiv(length, bucket_size));
  // Neighbouring keys go to neighbouring buckets, so that the loads of the first round coalesce.
  const auto member = [&](const Index& at, const Expr& bucket, const Expr& i) {
    const Expr position = i * buckets + bucket;
    return If(position < length, packed(at.With(axis, position)), PackedLast(position));
  };
  const Tensor winners = Map(shape.With(axis, buckets), [&](const Index& at) {
    return Fold(Padding(), bucket_size, bucket_size, [&](const Expr& best, const Expr& i) {
      return Min(best, member(at, at[axis], i));
    });
  });
  const Tensor best = SortedPacked(winners, axis, count);
  const Tensor finalists =
      Map(shape.With(axis, Size::Opaque(count * bucket_size)), [&](const Index& at) {
        const Expr winner = PackedPosition(best[at.With(axis, at[axis] / bucket_size)]);
        return member(at, ToIndex(winner, length) % buckets, at[axis] % bucket_size);
      });
  return SortedPacked(Stored(finalists), axis, count);
}

}  // namespace

Tensor TopPositions(const Tensor& keys, int axis, Direction direction, const Size& count) {
  const Size& length = keys.Dim(axis);
  const bool is_few = count > 0 && (count == 1 || length >= count * kFewestPerResult);
  // Only the plain sort is folded where the keys are constants.
  if (!is_few || !CanPack(keys.dtype(), length) || keys->knowledge == Knowledge::kConstant) {
    return FirstInOrder(keys, axis, direction, count);
  }
  const auto packed = [&](const Index& at) { return Packed(keys[at], at[axis], direction); };
  const Tensor best = Smallest(keys.shape(), packed, axis, count);
  return Map(keys.shape().With(axis, count),
             [&](const Index& at) { return PackedPosition(best[at]); });
}

}  // namespace radeonml::ops
