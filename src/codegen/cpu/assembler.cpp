#include "codegen/cpu/assembler.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "codegen/cpu/registers.h"

namespace radeonml::codegen::cpu {

using namespace executable::cpu;

ValueId Assembler::Emit(Instruction instruction, int bytes) {
  if (bytes != 0) {
    const bool is_scalar = instruction.code == Code::kLoop || instruction.code == Code::kSurvey ||
                           instruction.code == Code::kGreatest;
    instruction.result = static_cast<ValueId>(values_.size());
    values_.push_back({is_scalar ? Varies::kNot : instruction.varies, static_cast<uint8_t>(bytes)});
  }
  return scopes_.back().instructions.emplace_back(instruction).result;
}

ValueId Assembler::Compute(const Function& function, std::initializer_list<ValueId> operands,
                           int bytes) {
  Instruction instruction{.function = function};
  std::ranges::copy(operands, instruction.operands.begin());
  for (const ValueId operand : operands)
    instruction.varies = instruction.varies | values_[operand].varies;
  return Emit(instruction, bytes);
}

std::optional<Instruction> Assembler::Retract(ValueId value, Varies varies) {
  std::vector<Instruction>& instructions = scopes_.back().instructions;
  if (instructions.empty()) return std::nullopt;
  const Instruction last = instructions.back();
  if (last.code != Code::kCompute || last.result != value || last.varies != varies)
    return std::nullopt;
  instructions.pop_back();
  return last;
}

Assembler::Binding Assembler::BindingOf(const ir::Expr& expr) const {
  Binding whole;
  for (const uint64_t serial : expr->free) {
    const Binding& binding = bindings_.at(serial);
    whole = {std::max(whole.scope, binding.scope), whole.varies | binding.varies};
  }
  return whole;
}

ValueId Assembler::Place(const ir::Expr& expr, bool needs_mask,
                         const std::function<ValueId()>& emit) {
  for (const Scope& scope : scopes_) {
    if (const auto known = scope.known.find(expr.id()); known != scope.known.end())
      return known->second;
  }
  size_t home = BindingOf(expr).scope;
  for (size_t i = home; needs_mask && i < scopes_.size(); ++i) {
    if (!scopes_[i].mask.IsNull()) home = i;
  }
  while (home + 1 < scopes_.size() && scopes_[home + 1].counter == kNone) ++home;

  const auto first_inner = scopes_.begin() + static_cast<ptrdiff_t>(home) + 1;
  std::vector<Scope> inner(std::make_move_iterator(first_inner),
                           std::make_move_iterator(scopes_.end()));
  scopes_.resize(home + 1);
  const ValueId value = emit();
  scopes_.back().known.emplace(expr.id(), value);
  std::ranges::move(inner, std::back_inserter(scopes_));
  return value;
}

void Assembler::OpenLoop(const Instruction& loop, const ir::Expr& variable) {
  scopes_.push_back({.side = loop.varies});
  scopes_.back().counter = Emit(loop, sizeof(int64_t));
  Bind(variable, {scopes_.size() - 1, loop.varies});
  if (loop.varies == Varies::kNot) Define(variable, scopes_.back().counter);
}

void Assembler::CloseLoop() {
  const Scope& loop = scopes_.back();
  Emit({.code = Code::kEnd,
        .varies = loop.side,
        .result = loop.counter,
        .number = std::ssize(loop.instructions)});
  Append(CloseScope());
}

ValueId Assembler::Branch(ValueId survey, ValueId bit, const ir::Expr& mask,
                          const std::function<ValueId()>& body) {
  scopes_.push_back({.mask = mask});
  const ValueId value = body();
  const std::vector<Instruction> side = CloseScope();
  if (side.empty()) return value;
  Emit({.code = Code::kSkip,
        .operands = {survey, bit, kNone, kNone, kNone},
        .number = std::ssize(side)});
  Append(side);
  return value;
}

void Assembler::Define(const ir::Expr& variable, ValueId value) {
  Bind(variable, {scopes_.size() - 1, values_[value].varies});
  scopes_.back().known[variable.id()] = value;
}

ir::Expr Assembler::Mask() const {
  ir::Expr mask = ir::Bool(true);
  for (const Scope& scope : scopes_) {
    if (!scope.mask.IsNull()) mask = mask && scope.mask;
  }
  return mask;
}

Varies Assembler::OpenSides() const {
  Varies sides = Varies::kNot;
  for (const Scope& scope : scopes_) sides = sides | scope.side;
  return sides;
}

std::vector<Instruction> Assembler::CloseScope() {
  std::vector<Instruction> instructions = std::move(scopes_.back().instructions);
  scopes_.pop_back();
  return instructions;
}

void Assembler::Append(const std::vector<Instruction>& instructions) {
  std::ranges::copy(instructions, std::back_inserter(scopes_.back().instructions));
}

Program Assembler::Finish() && {
  while (scopes_.size() > 1) CloseLoop();
  Program program{CloseScope(), std::move(values_)};
  AllocateRegisters(program);
  return program;
}

}  // namespace radeonml::codegen::cpu
