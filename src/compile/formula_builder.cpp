#include "compile/formula_builder.h"

#include <algorithm>
#include <optional>
#include <span>

namespace radeonml::compile {

using executable::Formula;
using executable::Instruction;

Formula FormulaBuilder::operator()(const ir::Expr& uniform) {
  if (const auto built = built_.find(uniform.id()); built != built_.end()) return built->second;
  const Formula formula = Build(uniform);
  return built_[uniform.id()] = formula;
}

void FormulaBuilder::Guard(const ir::Expr& uniform) {
  const Formula formula = (*this)(uniform);
  Instruction& instruction = instructions_[formula];
  if (instruction.op == Op::kLiteral) return;
  instruction.is_guard = true;
  instruction.value = uniform->hint;
}

Formula FormulaBuilder::Build(const ir::Expr& uniform) {
  const Op op = uniform.op();
  if (op == Op::kLiteral || takes_hints_) return Literal(uniform->hint);
  if (op == Op::kParameter) {
    if (!uniform->definition.IsNull()) return (*this)(uniform->definition);
    return Add({.op = op, .operands = {static_cast<Formula>(uniform->symbol)}}, 0);
  }
  if (op == Op::kSum || op == Op::kProduct) return Polynomial(uniform);

  Instruction instruction{op == Op::kIf ? Op::kSelect : op, uniform.arg(0).dtype(),
                          uniform.dtype()};
  for (size_t i = 0; const ir::Expr& arg : uniform->args)
    instruction.operands.at(i++) = (*this)(arg);
  const bool is_idle =
      op == Op::kCast && instruction.from == DType::kIndex && instruction.to == DType::kInt64;
  return is_idle ? instruction.operands[0] : Add(instruction, uniform->args.size());
}

Formula FormulaBuilder::Polynomial(const ir::Expr& uniform) {
  const bool is_sum = uniform.op() == Op::kSum;
  const auto with = [&](Op op, Formula a, Formula b) {
    return Add({.op = op, .operands = {a, b}}, 2);
  };
  // The order is that of the hint's computation, so that both overflow alike.
  std::optional<Formula> result;
  if (is_sum && uniform->coefficients.back() != 0)
    result = Literal(Scalar::FromInt(uniform->coefficients.back()));
  for (size_t i = 0; i < uniform->args.size(); ++i) {
    Formula term = (*this)(uniform.arg(i));
    if (is_sum && uniform->coefficients[i] != 1) {
      term = with(Op::kMul, term, Literal(Scalar::FromInt(uniform->coefficients[i])));
    }
    result = result ? with(is_sum ? Op::kAdd : Op::kMul, *result, term) : term;
  }
  return result.value();
}

Formula FormulaBuilder::Add(Instruction instruction, size_t operand_count) {
  const auto is_literal = [&](Formula operand) {
    return instructions_[operand].op == Op::kLiteral;
  };
  if (Scalar folded;
      operand_count > 0 &&
      std::ranges::all_of(std::span(instruction.operands).first(operand_count), is_literal) &&
      Apply(instruction, literals_, folded)) {
    instruction = {.value = folded};
  }
  const auto [known, is_new] =
      numbered_.try_emplace({instruction.op, instruction.from, instruction.to, instruction.operands,
                             instruction.value.bits},
                            instructions_.size());
  if (is_new) {
    instructions_.push_back(instruction);
    literals_.push_back(instruction.value);
  }
  return known->second;
}

}  // namespace radeonml::compile
