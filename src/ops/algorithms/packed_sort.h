// A *packed key* is a uint64 with a key of up to 32 bits in its upper half, and the key's position
// in the lower. No two on a line are equal, so one comparison of integers gives the order of
// `SortedOrder`, ties included, and a pass moves the keys themselves instead of looking them up.
#pragma once

#include "ops/algorithms/sort.h"
#include "ops/maths.h"
#include "ops/node.h"

namespace radeonml::ops {

/// Whether a line of `length` keys of that type can be packed.
bool CanPack(DType dtype, const Size& length);

/// The smaller packed key is the one that comes first in `direction`.
Expr Packed(const Expr& key, const Expr& position, Direction direction);
/// A packed key that follows those of all lower positions.
Expr PackedLast(const Expr& position);
/// As an int32.
Expr PackedPosition(const Expr& packed);

/// Follows every packed key. Lines may end in any number of these, which cost a sort little.
inline Expr Padding() { return Neutral(Op::kMin, DType::kUInt64); }

/// The `count` smallest of each line along `axis`, in order. `count` is from 2 to the line's
/// length.
Tensor SortedPacked(const Tensor& packed, int axis, const Size& count);

}  // namespace radeonml::ops
