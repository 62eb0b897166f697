#pragma once

#include <optional>

#include "ops/node.h"

namespace radeonml::ops {

/// `data` after each of `updates` has gone to the position along `axis` that `targets` gives it.
///
/// An update replaces what is there, or is combined with it. Updates with one target apply in their
/// order, so every run gives the same bits. `targets` are in range and of a `PositionType`, and
/// broadcast to `updates`. Along the other axes, the result is as long as `updates`.
Tensor Scattered(const Tensor& data, int axis, const Tensor& targets, const Tensor& updates,
                 std::optional<Op> combiner);

}  // namespace radeonml::ops
