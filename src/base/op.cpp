#include "base/op.h"

#include <array>
#include <bit>
#include <cmath>
#include <limits>

#include "base/error.h"

namespace radeonml {
namespace {

Scalar Truth(bool value) { return {value ? 1U : 0U}; }

Scalar Rounded(DType dtype, double value) {
  return Scalar::FromFloat(dtype == DType::kFloat64 ? value : static_cast<float>(value));
}

[[noreturn]] void FailOn(Op op, DType dtype) {
  Fail(Status::kInternal, "internal error: the IR has no {} of {}", Name(op), dtype);
}

double FloatUnary(Op op, double x) {
  switch (op) {
    case Op::kNeg: return -x;
    case Op::kAbs: return std::fabs(x);
    case Op::kFloor: return std::floor(x);
    case Op::kCeil: return std::ceil(x);
    case Op::kRound: return std::nearbyint(x);
    case Op::kSqrt: return std::sqrt(x);
    case Op::kExp: return std::exp(x);
    case Op::kExpm1: return std::expm1(x);
    case Op::kLog: return std::log(x);
    case Op::kLog1p: return std::log1p(x);
    case Op::kSin: return std::sin(x);
    case Op::kCos: return std::cos(x);
    case Op::kTan: return std::tan(x);
    case Op::kAsin: return std::asin(x);
    case Op::kAcos: return std::acos(x);
    case Op::kAtan: return std::atan(x);
    case Op::kSinh: return std::sinh(x);
    case Op::kCosh: return std::cosh(x);
    case Op::kTanh: return std::tanh(x);
    case Op::kAsinh: return std::asinh(x);
    case Op::kAcosh: return std::acosh(x);
    case Op::kAtanh: return std::atanh(x);
    case Op::kErf: return std::erf(x);
    default: FailOn(op, DType::kFloat64);
  }
}

Scalar FloatBinary(Op op, DType dtype, double a, double b) {
  switch (op) {
    case Op::kAdd: return Rounded(dtype, a + b);
    case Op::kSub: return Rounded(dtype, a - b);
    case Op::kMul: return Rounded(dtype, a * b);
    case Op::kDiv: return Rounded(dtype, a / b);
    case Op::kRem: return Rounded(dtype, std::fmod(a, b));
    case Op::kPow: return Rounded(dtype, std::pow(a, b));
    case Op::kMin: return Scalar::FromFloat(a < b || std::isnan(a) ? a : b);
    case Op::kMax: return Scalar::FromFloat(a > b || std::isnan(a) ? a : b);
    case Op::kEqual: return Truth(a == b);
    case Op::kLess: return Truth(a < b);
    case Op::kLessEqual: return Truth(a <= b);
    default: FailOn(op, dtype);
  }
}

uint64_t Quotient(DType dtype, Scalar a, Scalar b) {
  if (b.bits == 0) return 0;
  if (!IsSigned(dtype)) return a.bits / b.bits;
  if (b.AsInt() == -1) return 0 - a.bits;  // The processor traps on the lowest value over -1.
  const bool floors =
      dtype == DType::kIndex && a.AsInt() % b.AsInt() != 0 && (a.AsInt() < 0) != (b.AsInt() < 0);
  return static_cast<uint64_t>(a.AsInt() / b.AsInt() - (floors ? 1 : 0));
}

uint64_t Power(DType dtype, Scalar base, Scalar exponent) {
  if (IsSigned(dtype) && exponent.AsInt() < 0 && base.AsInt() != 1 && base.AsInt() != -1) return 0;
  uint64_t result = 1;
  for (; exponent.bits != 0; exponent.bits >>= 1U, base.bits *= base.bits) {
    if ((exponent.bits & 1U) != 0) result *= base.bits;
  }
  return result;
}

/// The caller wraps the result to the width of the type.
uint64_t IntegerBinary(Op op, DType dtype, Scalar a, Scalar b) {
  const auto less = [&] { return IsSigned(dtype) ? a.AsInt() < b.AsInt() : a.bits < b.bits; };
  switch (op) {
    case Op::kAdd: return a.bits + b.bits;
    case Op::kSub: return a.bits - b.bits;
    case Op::kMul: return a.bits * b.bits;
    case Op::kDiv: return Quotient(dtype, a, b);
    case Op::kRem: return b.bits == 0 ? 0 : a.bits - Quotient(dtype, a, b) * b.bits;
    case Op::kPow: return Power(dtype, a, b);
    case Op::kMin: return less() ? a.bits : b.bits;
    case Op::kMax: return less() ? b.bits : a.bits;
    case Op::kAnd: return a.bits & b.bits;
    case Op::kOr: return a.bits | b.bits;
    case Op::kXor: return a.bits ^ b.bits;
    case Op::kShl: return b.bits < 64 ? a.bits << b.bits : 0;
    case Op::kShr: return b.bits < 64 ? a.bits >> b.bits : 0;
    case Op::kEqual: return Truth(a == b).bits;
    case Op::kLess: return Truth(less()).bits;
    case Op::kLessEqual: return Truth(a == b || less()).bits;
    default: FailOn(op, dtype);
  }
}

}  // namespace

std::string_view Name(Op op) {
  static constexpr auto kNames = std::to_array<std::string_view>(
      {"literal", "parameter", "variable", "load",       "sum",    "product", "to_index",  "cast",
       "convert", "bitcast",   "neg",      "not",        "isnan",  "abs",     "bit_width", "floor",
       "ceil",    "round",     "sqrt",     "exp",        "expm1",  "log",     "log1p",     "sin",
       "cos",     "tan",       "asin",     "acos",       "atan",   "sinh",    "cosh",      "tanh",
       "asinh",   "acosh",     "atanh",    "erf",        "add",    "sub",     "mul",       "div",
       "rem",     "pow",       "min",      "max",        "and",    "or",      "xor",       "shl",
       "shr",     "equal",     "less",     "less_equal", "select", "if",      "reduce",    "dot",
       "fold"});
  static_assert(kNames.size() == static_cast<size_t>(Op::kFold) + 1);
  return kNames.at(static_cast<size_t>(op));
}

DType ComputeType(DType dtype) {
  return dtype == DType::kFloat16 || dtype == DType::kBFloat16 ? DType::kFloat32 : dtype;
}

Scalar ApplyUnary(Op op, DType from, DType to, Scalar a) {
  if (op == Op::kCast) return Convert(a, from, to);
  if (op == Op::kConvert) return a;
  if (op == Op::kBitcast) return Decode(to, Encode(from, a));
  if (op == Op::kIsNan) return Truth(std::isnan(a.AsFloat()));
  if (IsFloat(from)) return Rounded(from, FloatUnary(op, a.AsFloat()));
  switch (op) {
    case Op::kNeg: return Decode(from, 0 - a.bits);
    case Op::kAbs: return Decode(from, a.AsInt() < 0 ? 0 - a.bits : a.bits);
    case Op::kBitWidth: return Scalar::FromInt(std::bit_width(a.bits));
    case Op::kNot: return from == DType::kBool ? Truth(a.bits == 0) : Decode(from, ~a.bits);
    default: FailOn(op, from);
  }
}

Scalar ApplyBinary(Op op, DType dtype, Scalar a, Scalar b) {
  if (IsFloat(dtype)) return FloatBinary(op, dtype, a.AsFloat(), b.AsFloat());
  return Decode(dtype, IntegerBinary(op, dtype, a, b));
}

Scalar Identity(Op combiner, DType dtype) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  const auto as_type = [&](double value) {
    return Convert(Scalar::FromFloat(value), DType::kFloat64, dtype);
  };
  switch (combiner) {
    case Op::kAdd: return as_type(0);
    case Op::kMul: return as_type(1);
    case Op::kMin: return as_type(kInfinity);
    case Op::kMax: return as_type(dtype == DType::kBool ? 0 : -kInfinity);
    default: FailOn(combiner, dtype);
  }
}

}  // namespace radeonml
