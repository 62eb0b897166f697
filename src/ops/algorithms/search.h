#pragma once

#include <functional>

#include "ops/node.h"

namespace radeonml::ops {

using Predicate = std::function<Expr(const Expr& position)>;

/// A binary search: the first position from `first` to `last` at which `holds` stops being true.
///
/// Positions are integers of one type, not indices, and the two ends are at most `longest` apart.
/// `holds` is also computed beyond `last`, so it must clamp what it loads.
Expr PartitionPoint(const Expr& first, const Expr& last, const Size& longest,
                    const Predicate& holds);

/// The element at `position`, an integer that is clamped, on the line through `at` along `axis`.
inline Expr OnLine(const Tensor& tensor, const Index& at, int axis, const Expr& position) {
  return tensor[at.With(axis, ToIndex(position, tensor.Dim(axis)))];
}

/// How many elements are less than `value`, on an ascending line.
Expr CountBelow(const Tensor& sorted, const Index& at, int axis, const Expr& value);

}  // namespace radeonml::ops
