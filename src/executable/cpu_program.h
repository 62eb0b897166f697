// What the CPU device runs in place of machine code: a list of vector operations, each of which is
// applied to a *block* of rows and columns that stays in the L1 cache. The cost of interpreting an
// instruction is thus shared by up to a few thousand elements.
//
// Every operation is total: a load outside its tensor gives 0, as does a division by 0. So both
// sides of a branch may be computed for a whole block, and any value may be hoisted out of one.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "base/op.h"

namespace radeonml::executable::cpu {

/// The float32 lanes of the widest vector. Each row of a register is padded to a multiple of it,
/// and so is a panel of weights. No program therefore depends on the instruction set.
inline constexpr int kLanes = 16;
inline constexpr int kMostRows = 128;
inline constexpr int kMostVariables = 5;

/// Along which sides of the block a value changes. It is computed once for all that share it.
enum class Varies : uint8_t { kNot, kByRow, kByColumn, kByBoth };

constexpr Varies operator|(Varies a, Varies b) {
  return static_cast<Varies>(static_cast<unsigned>(a) | static_cast<unsigned>(b));
}

/// The type of the lanes in which `dtype` is computed.
inline DType LaneType(DType dtype) {
  if (dtype == DType::kIndex) return DType::kInt64;
  return IsFloat(dtype) || BitWidth(dtype) >= 32 ? ComputeType(dtype) : DType::kInt32;
}
inline int LaneBytes(DType dtype) { return BitWidth(LaneType(dtype)) / 8; }

using ValueId = int32_t;
inline constexpr ValueId kNone = -1;

struct Value {
  Varies varies = Varies::kNot;
  uint8_t bytes = 0;    ///< Of an element.
  uint32_t offset = 0;  ///< Of its register.
};

/// A vector operation.
struct Function {
  enum class Form : uint8_t {
    kPlain,  ///< `op`, of one or two operands.
    kCopy,   ///< This and the next depend only on the width of `to`.
    kSelect,
    kWiden,   ///< From the bits of a stored type.
    kNarrow,  ///< To them.
    kMulAdd,  ///< a * b + c
    /// Adds all but the last two operands, from the left, and clamps the sum between those.
    kAddClamp,
    kAddAddClamp,
    kSigmoid,
    kQuantize,    ///< round(a / b) + c as an integer, between the last two operands.
    kDequantize,  ///< (a - b) * c, where the first two are integers.
    kReduceRows,  ///< Combines each row into its element of the result, with `op`.
    kDotRows,     ///< The same for a sum of products.
  };

  Form form = Form::kPlain;
  Op op = Op::kAdd;
  DType from = DType::kUndefined;
  DType to = DType::kUndefined;
};

/// Where a block lies. In a tensor, an element's offset is the sum of `base`, `row` and `column`.
/// Either of those is a stride if it does not vary, and otherwise the offsets themselves.
struct Address {
  int tensor = -1;  ///< The argument that points to it.
  int array = -1;   ///< In place of all the rest: one of the arrays that the kernel supplies.
  ValueId count = kNone;
  ValueId base = kNone;
  ValueId row = kNone;
  ValueId column = kNone;
};

enum class Code : uint8_t {
  kLiteral,   ///< `number` has its bits.
  kArgument,  ///< The one at position `number`.
  kCompute,
  kLoad,
  kStore,  ///< Stores the function's result wherever `guard` holds.

  /// Runs the instructions up to its `kEnd`, for one position or one block at a time as `varies`
  /// says. The positions are those of the kernel's variable `number`. If that is negative, they
  /// start at operand 0 and end before operand 1, in steps of `-number`. A loop over rows has the
  /// width of its widest block as operand 2, unless it lies inside a loop over columns.
  kLoop,
  kEnd,        ///< Its loop is `number` instructions back.
  kPositions,  ///< Those of the block's rows or columns.

  kSurvey,    ///< Which of `kAnyTrue` and `kAnyFalse` a bool has.
  kSkip,      ///< Skips `number` instructions, unless the survey has the bit that is operand 1.
  kChoose,    ///< A select with its survey as operand 3, which reads only the sides that it needs.
  kGreatest,  ///< Of an index, over the block.
  kReport,    ///< If the survey has a true, lowers the fault word at the address to operand 1.
};

inline constexpr int kAnyTrue = 1;
inline constexpr int kAnyFalse = 2;

struct Instruction {
  Code code = Code::kCompute;
  Varies varies = Varies::kNot;
  Function function;
  ValueId result = kNone;  ///< An accumulator is the result of several instructions.
  std::array<ValueId, 5> operands = {kNone, kNone, kNone, kNone, kNone};
  Address address;
  ValueId guard = kNone;
  int64_t number = 0;
};

struct Program {
  std::vector<Instruction> instructions;
  std::vector<Value> values;
  int block_elements = 0;  ///< With the padding of the rows.
  uint32_t register_bytes = 0;
};

}  // namespace radeonml::executable::cpu
