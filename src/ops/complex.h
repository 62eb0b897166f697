// complex64, whose carrier holds the bits of both parts.
#pragma once

#include <functional>

#include "ops/node.h"

namespace radeonml::ops {

Expr RealPart(const Expr& carried);
Expr ImaginaryPart(const Expr& carried);
/// Of two float32 values.
Expr Complex(const Expr& real, const Expr& imaginary);

/// For an operator that is linear in its complex inputs, and whose output is of their type: lowers
/// it for their real parts and for their imaginary ones. If it has none, it is lowered as it is.
Tensor ByParts(const Node& node, const std::function<Tensor(const Node&)>& lower);

}  // namespace radeonml::ops
