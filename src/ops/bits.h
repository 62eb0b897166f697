// The bits of integers. A negative number is never shifted to the right.
#pragma once

#include "ops/node.h"

namespace radeonml::ops {

inline Expr operator&(const Expr& a, const Operand& b) { return Binary(Op::kAnd, a, b); }
inline Expr operator|(const Expr& a, const Operand& b) { return Binary(Op::kOr, a, b); }
inline Expr operator^(const Expr& a, const Operand& b) { return Binary(Op::kXor, a, b); }
inline Expr operator<<(const Expr& a, const Operand& b) { return Binary(Op::kShl, a, b); }
inline Expr operator>>(const Expr& a, const Operand& b) { return Binary(Op::kShr, a, b); }

/// The carrier of the element of a type narrower than a byte that the low bits of `whole` are.
inline Expr FromLowBits(const Expr& whole, DType dtype) {
  const int sign = 1 << (BitWidth(dtype) - 1);
  const Expr field = Cast(whole, CarrierOf(dtype)) & (2 * sign - 1);
  return IsSigned(dtype) ? (field ^ sign) - sign : field;
}

}  // namespace radeonml::ops
