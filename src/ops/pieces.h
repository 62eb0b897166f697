// Taking a tensor apart along an axis, and putting any number of pieces together, with kernels that
// do not depend on how many there are.
#pragma once

#include <span>
#include <vector>

#include "ops/node.h"

namespace radeonml::ops {

/// The number of a step, as an index that kernels take as an argument.
inline Expr StepNumber(const Size& step) { return Size::Unspecialised(step).expr(); }

/// The slice at `position`, without that axis.
Tensor PieceAt(const Tensor& x, int axis, const Expr& position);

/// The piece whose shape the others of a concatenation must fit: the first that has elements, or
/// else the first of the highest rank.
int ReferencePiece(std::span<const Tensor> pieces);
/// Concat, of one piece or more.
Tensor Joined(const Node& node, std::vector<Tensor> pieces, int axis);
/// The same along a new axis, whose size is `count`.
Tensor Stacked(const Node& node, std::vector<Tensor> pieces, int axis, const Size& count);

}  // namespace radeonml::ops
