#pragma once

#include "ops/algorithms/sort.h"
#include "ops/node.h"

namespace radeonml::ops {

/// What `FirstInOrder` gives. Where `count` is a small part of a line, the keys are read once, and
/// only a few times the square root of `count` times the line's length are sorted.
Tensor TopPositions(const Tensor& keys, int axis, Direction direction, const Size& count);

}  // namespace radeonml::ops
