// Reductions over some axes. Those keep a size of 1, so a result can be read at any index of the
// tensor that it came from.
#pragma once

#include <span>

#include "ops/node.h"

namespace radeonml::ops {

/// Combines `element` of each index of `shape`.
Tensor Reduced(Op combiner, const Shape& shape, std::span<const int> axes,
               const IndexFunction& element);
/// Combines a tensor's elements, in the type that they are computed in.
Tensor Reduced(Op combiner, const Tensor& x, std::span<const int> axes);

Tensor Averaged(const Shape& shape, std::span<const int> axes, const IndexFunction& element);

/// log(sum(exp(x))) of elements that their greatest has been taken from. It keeps its relative
/// precision where one of them dwarfs the others.
Tensor LogSumExpOfShifted(const Shape& shape, std::span<const int> axes,
                          const IndexFunction& shifted);

/// The Lp norm, in a float type.
Tensor Norm(const Tensor& x, std::span<const int> axes, double p);
/// The attribute "p", which is a float in the first version of the pools.
double NormOrder(const Node& node);

/// Whether `value` is the result `extreme` of a kMin or kMax over it and others.
Expr Attains(Op combiner, const Expr& value, const Expr& extreme);

enum class Tie : uint8_t { kFirst, kLast };

/// Where kMin or kMax finds its result, counted row-major over `axes`, in a `PositionType`.
Tensor PositionOfExtreme(Op combiner, const Tensor& x, std::span<const int> axes, Tie tie);

}  // namespace radeonml::ops
