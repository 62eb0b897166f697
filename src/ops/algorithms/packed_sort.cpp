// A multiway merge sort. A pass has two kernels: each key counts the smaller ones in the runs that
// it is merged with, and then each output looks for the key of its own rank.

#include "ops/algorithms/packed_sort.h"

#include "ops/algorithms/search.h"
#include "ops/bits.h"
#include "ops/common.h"

namespace radeonml::ops {
namespace {

// More ways take fewer dispatches and more loads. That pays until there are enough keys to keep a
// GPU busy.
constexpr int64_t kFewKeys = 1 << 14;
constexpr int64_t kWaysForFew = 64;
constexpr int64_t kWaysForMany = 8;

constexpr int64_t kSignBit = int64_t{1} << 31;
constexpr int64_t kAllBits = 2 * kSignBit - 1;

/// A uint32 that orders as `key` does. Both zeros give one, and all NaNs give the greatest.
Expr Ordinal(const Expr& key) {
  if (!IsFloat(key.dtype())) {
    if (!IsSigned(key.dtype())) return Cast(key, DType::kUInt32);
    return Bitcast(Cast(key, DType::kInt32), DType::kUInt32) ^ kSignBit;
  }
  constexpr int64_t kInfinityBits = 0x7F800000;
  const Expr bits = Bitcast(Widen(key), DType::kUInt32);
  const Expr magnitude = bits & (kSignBit - 1);
  return Select(magnitude > kInfinityBits, kAllBits,
                Select(bits == magnitude, kSignBit + magnitude, kSignBit - magnitude));
}

Expr Joined(const Expr& ordinal, const Expr& position) {
  return (Cast(ordinal, DType::kUInt64) << 32) | Cast(position, DType::kUInt64);
}

struct Pass {
  Size ways;    ///< How many sorted runs it merges into one.
  Size width;   ///< Of each of those.
  Size kept;    ///< How many keys of a merged run it keeps.
  Size length;  ///< Of all that it keeps.
};

Tensor Merged(const Tensor& packed, int axis, const Pass& pass) {
  const Size& length = packed.Dim(axis);
  const DType type = PositionType(length);
  const Size span = pass.ways * pass.width;
  // Folds over the runs from `first` on, unless `key` is padding. `step` gets the ends of a run.
  const auto over_runs = [&](const Expr& first, const Expr& key, const Expr& state, auto step) {
    const Expr runs = Min((length - first + pass.width - 1) / pass.width, pass.ways);
    const Expr steps = ToIndex(Select(key == Padding(), 0, Cast(runs, type)), pass.ways + 1);
    return Fold(state, steps, pass.ways, [&](const Expr& so_far, const Expr& run) {
      const Expr begin = Cast(first + run * pass.width, type);
      return step(so_far, begin, Min(begin + pass.width, length));
    });
  };
  const auto first_not_below = [&](const Tensor& runs, const Index& at, const Expr& begin,
                                   const Expr& end, const Expr& value) {
    return PartitionPoint(begin, end, pass.width,
                          [&](const Expr& i) { return OnLine(runs, at, axis, i) < value; });
  };

  // A key stops counting once it is sure to be dropped.
  const Tensor ranks = Map(packed.shape(), [&](const Index& at) {
    const Expr key = packed[at];
    return over_runs(at[axis] / span * span, key,
                     Select(key == Padding(), Literal(type, pass.kept), 0),
                     [&](const Expr& rank, const Expr& begin, const Expr& end) {
                       const Expr smaller = first_not_below(packed, at, begin, end, key) - begin;
                       return If(rank < pass.kept, rank + smaller, rank);
                     });
  });
  return Map(packed.shape().With(axis, pass.length), [&](const Index& at) {
    const Expr first = at[axis] / pass.kept * span;
    const Expr rank = at[axis] % pass.kept;
    return over_runs(first, packed[at.With(axis, first + rank)], Padding(),
                     [&](const Expr& least, const Expr& begin, const Expr& end) {
                       const Expr found = first_not_below(ranks, at, begin, end, Cast(rank, type));
                       return If(found < end, Min(least, OnLine(packed, at, axis, found)), least);
                     });
  });
}

}  // namespace

bool CanPack(DType dtype, const Size& length) { return BitWidth(dtype) <= 32 && length < kSignBit; }

Expr Packed(const Expr& key, const Expr& position, Direction direction) {
  const Expr ordinal = Ordinal(key);
  return Joined(direction == Direction::kAscending ? ordinal : ordinal ^ kAllBits, position);
}

Expr PackedLast(const Expr& position) {
  return Joined(Literal(DType::kUInt32, kAllBits), position);
}

Expr PackedPosition(const Expr& packed) { return Cast(packed, DType::kInt32); }

Tensor SortedPacked(const Tensor& packed, int axis, const Size& count) {
  const int64_t ways = packed.shape().Count() <= kFewKeys ? kWaysForFew : kWaysForMany;
  // Opaque sizes let all passes but the first share their kernels.
  Tensor runs = packed;
  for (Size width = 1; width < runs.Dim(axis);) {
    const Size before = runs.Dim(axis);
    const Size span = width * ways;
    const Size kept = Size::Opaque(Min(span, count));
    const Size length = Size::Opaque(before / span * kept + Min(before % span, kept));
    runs = Merged(runs, axis, {Size::Symbolic(ways), width, kept, length});
    width = kept;
  }
  return runs;
}

}  // namespace radeonml::ops
