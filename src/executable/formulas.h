// The arithmetic of an executable's sizes, as a straight line of instructions.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "base/op.h"

namespace radeonml::executable {

/// The position of the instruction that computes a value.
using Formula = uint32_t;

struct Instruction {
  /// A unary or a binary operation, `kSelect`, `kLiteral`, or `kParameter` for a symbol.
  Op op = Op::kLiteral;
  DType from = DType::kIndex;  ///< Of the first operand.
  DType to = DType::kIndex;
  /// Whether the executable is valid only where the result is `value`.
  bool is_guard = false;
  std::array<Formula, 3> operands{};  ///< For a symbol, the first is its number.
  Scalar value;                       ///< Of a literal, or of a guard.
};

/// Computes one instruction from the values before it. Returns false if a size overflows.
bool Apply(const Instruction& instruction, std::span<const Scalar> values, Scalar& result);

/// Computes them all. It stops, and returns false, at a guard that fails or a size that overflows.
bool Evaluate(std::span<const Instruction> instructions, std::span<const Scalar> symbols,
              std::vector<Scalar>& values);

}  // namespace radeonml::executable
