#include "executable/formulas.h"

#include "base/overflow.h"

namespace radeonml::executable {

bool Apply(const Instruction& instruction, std::span<const Scalar> values, Scalar& result) {
  const Op op = instruction.op;
  const auto of = [&](size_t position) { return values[instruction.operands[position]]; };
  if (op == Op::kLiteral) {
    result = instruction.value;
  } else if (instruction.to == DType::kIndex && (op == Op::kAdd || op == Op::kMul)) {
    int64_t whole = 0;
    const bool overflows = op == Op::kAdd ? AddOverflows(of(0).AsInt(), of(1).AsInt(), whole)
                                          : MulOverflows(of(0).AsInt(), of(1).AsInt(), whole);
    result = Scalar::FromInt(whole);
    return !overflows;
  } else if (op == Op::kSelect) {
    result = of(of(0).bits != 0 ? 1 : 2);
  } else {
    result = IsUnary(op) ? ApplyUnary(op, instruction.from, instruction.to, of(0))
                         : ApplyBinary(op, instruction.from, of(0), of(1));
  }
  return true;
}

bool Evaluate(std::span<const Instruction> instructions, std::span<const Scalar> symbols,
              std::vector<Scalar>& values) {
  values.resize(instructions.size());
  for (size_t i = 0; i < instructions.size(); ++i) {
    const Instruction& instruction = instructions[i];
    if (instruction.op == Op::kParameter) {
      values[i] = symbols[instruction.operands[0]];
    } else if (!Apply(instruction, values, values[i])) {
      return false;
    }
    if (instruction.is_guard && values[i] != instruction.value) return false;
  }
  return true;
}

}  // namespace radeonml::executable
