// The few things that most families of operators need.
#pragma once

#include <span>

#include "ops/node.h"

namespace radeonml::ops {

/// The shape that NumPy's broadcasting gives. Refuses shapes that do not fit together.
Shape BroadcastShape(const Node& node, std::span<const Shape> shapes);
/// Where to read a tensor of `shape` for the element `at` of a shape that it broadcasts to.
Index Broadcast(const Index& at, const Shape& shape);
inline Expr Broadcast(const Tensor& tensor, const Index& at) {
  return tensor[Broadcast(at, tensor.shape())];
}

/// The same elements, in row-major order, in a shape of the same count.
Tensor Reshaped(const Tensor& tensor, const Shape& shape);

}  // namespace radeonml::ops
