// The functions of a scalar that operators are written with.
#pragma once

#include <limits>

#include "ops/node.h"

namespace radeonml::ops {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

inline Expr Abs(const Expr& x) { return Unary(Op::kAbs, x); }
inline Expr Ceil(const Expr& x) { return Unary(Op::kCeil, x); }
inline Expr Floor(const Expr& x) { return Unary(Op::kFloor, x); }
/// Ties go to the even number.
inline Expr Round(const Expr& x) { return Unary(Op::kRound, x); }
inline Expr Exp(const Expr& x) { return Unary(Op::kExp, x); }
inline Expr Log(const Expr& x) { return Unary(Op::kLog, x); }
inline Expr Sqrt(const Expr& x) { return Unary(Op::kSqrt, x); }
inline Expr Logistic(const Expr& x) { return 1 / (1 + Exp(-x)); }
inline Expr Softplus(const Expr& x) { return Max(x, 0) + Unary(Op::kLog1p, Exp(-Abs(x))); }
inline Expr Square(const Expr& x) { return x * x; }
inline Expr IsNan(const Expr& x) { return Unary(Op::kIsNan, x); }
inline Expr Pow(const Operand& base, const Operand& power) { return Binary(Op::kPow, base, power); }
inline Expr Root(const Expr& x, double degree) {
  return degree == 2 ? Sqrt(x) : Pow(x, 1 / degree);
}

/// The remainder that has the sign of the divisor, as in Python.
inline Expr FlooredRemainder(const Expr& a, const Expr& b) {
  const Expr remainder = a % b;
  return Select(remainder != 0 && (remainder < 0) != (b < 0), remainder + b, remainder);
}

/// The float type in which to compute with values of `dtype`.
inline DType RealType(DType dtype) {
  if (IsFloat(dtype)) return ComputeType(dtype);
  return BitWidth(dtype) < 32 ? DType::kFloat32 : DType::kFloat64;
}
inline Expr Real(const Expr& x) { return Cast(x, RealType(x.dtype())); }

/// From a real number back to `to`. An integer is the nearest one, and saturates.
inline Expr Nearest(const Expr& real, DType to) {
  return Narrow(IsFloat(to) ? real : Round(real), to);
}

/// The value that leaves a reduction unchanged.
inline Expr Neutral(Op combiner, DType dtype) { return Literal(dtype, Identity(combiner, dtype)); }

/// The weight of a sample at `distance`, in linear interpolation.
inline Expr LinearWeight(const Expr& distance) { return Max(1 - Abs(distance), 0); }

/// The same in Keys's cubic convolution, whose parameter is `a`.
inline Expr CubicWeight(const Expr& distance, double a) {
  const Expr x = Abs(distance);
  return Select(x <= 1, ((a + 2) * x - (a + 3)) * x * x + 1,
                Select(x < 2, a * (x - 1) * Square(x - 2), 0));
}

}  // namespace radeonml::ops
