// The operations of the IR. An executable computes its sizes with the same ones.
#pragma once

#include <cstdint>
#include <string_view>

#include "base/scalar.h"

namespace radeonml {

/// What a node of an expression does.
enum class Op : uint8_t {
  kLiteral,
  kParameter,  ///< A value that the host knows, and that reaches a kernel only as an argument.
  kVariable,   ///< A position along an axis or a loop, or the state of a loop.
  kLoad,

  // Index arithmetic, in the normal form of polynomial.h.
  kSum,
  kProduct,
  kToIndex,  ///< Turns data into an index by clamping it, and may report a bad index.

  // One operand.
  kCast,
  kConvert,  ///< From float32 to a type that is computed in float32, without rounding.
  kBitcast,
  kNeg,
  kNot,
  kIsNan,
  kAbs,
  kBitWidth,  ///< Of an integer that the host knows. No kernel computes it.
  kFloor,
  kCeil,
  kRound,
  kSqrt,
  kExp,
  kExpm1,
  kLog,
  kLog1p,
  kSin,
  kCos,
  kTan,
  kAsin,
  kAcos,
  kAtan,
  kSinh,
  kCosh,
  kTanh,
  kAsinh,
  kAcosh,
  kAtanh,
  kErf,

  // Two operands of one type.
  kAdd,
  kSub,
  kMul,
  kDiv,  ///< Integers truncate, and indices floor. Dividing either by 0 gives 0.
  kRem,  ///< The remainder of kDiv; for floats, C's fmod.
  kPow,
  kMin,  ///< NaN propagates.
  kMax,
  kAnd,  ///< On bools and on the bits of integers, as are kOr, kXor and kNot.
  kOr,
  kXor,
  kShl,
  kShr,
  kEqual,
  kLess,
  kLessEqual,

  kSelect,  ///< Computes both sides.
  kIf,      ///< Computes only the chosen side, so the other may load out of range.

  // Loops.
  kReduce,  ///< Combines its body over its variables, in any order.
  kDot,     ///< A sum of products: a GEMM or a convolution.
  kFold,    ///< Carries a state through its steps, in order.
};

std::string_view Name(Op op);
inline bool IsUnary(Op op) { return op >= Op::kCast && op <= Op::kErf; }
inline bool IsBinary(Op op) { return op >= Op::kAdd && op <= Op::kLessEqual; }
inline bool IsComparison(Op op) { return op >= Op::kEqual && op <= Op::kLessEqual; }
inline bool IsLoop(Op op) { return op >= Op::kReduce; }

/// The type that values of `dtype` are computed in: float16 and bfloat16 widen to float32, and are
/// rounded only by a cast or a store.
DType ComputeType(DType dtype);

// The meaning of each operation, for folding and for the interpreter.
Scalar ApplyUnary(Op op, DType from, DType to, Scalar a);
Scalar ApplyBinary(Op op, DType dtype, Scalar a, Scalar b);
/// The result of reducing nothing with `combiner`.
Scalar Identity(Op combiner, DType dtype);

}  // namespace radeonml
