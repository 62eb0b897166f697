#pragma once

#include "ops/node.h"

namespace radeonml::ops {

enum class Direction : uint8_t { kAscending, kDescending };

/// The positions along `axis` that put each line of `keys` in order. Equal keys keep their order,
/// and NaN is the greatest.
Tensor SortedOrder(const Tensor& keys, int axis, Direction direction);
/// The first `count` of those, in time that grows with the logarithm of `count` alone.
Tensor FirstInOrder(const Tensor& keys, int axis, Direction direction, const Size& count);

/// The elements of `tensor` at those positions.
Tensor InOrder(const Tensor& tensor, int axis, const Tensor& order);

}  // namespace radeonml::ops
