#include "codegen/cpu/translator.h"

#include <algorithm>
#include <tuple>

#include "codegen/cpu/axes.h"
#include "ir/polynomial.h"

namespace radeonml::codegen::cpu {

using namespace code;
using Form = Function::Form;
using ir::Expr;

void Translator::Loop(int number, const Expr& variable, Varies side, const ir::Size& width) {
  if (variable.IsLiteral()) return;
  Instruction loop{.code = Code::kLoop, .varies = side, .number = number};
  if (side == Varies::kByRow && assembler_.OpenSides() == Varies::kNot)
    loop.operands[2] = (*this)(width.expr());
  assembler_.OpenLoop(loop, variable);
}

void Translator::Loops(const ir::Index& variables, int row, int column) {
  if (row != kNoRows && !IsLong(variables[column]) && IsLong(variables[row]))
    std::swap(row, column);
  // With the columns outermost, what depends on them alone is computed once for all rows.
  Loop(column, variables[column], Varies::kByColumn);
  for (int i = 0; i < variables.Rank(); ++i) {
    if (i != row && i != column) Loop(i, variables[i], Varies::kNot);
  }
  if (row != kNoRows) Loop(row, variables[row], Varies::kByRow);
}

ValueId Translator::operator()(const Expr& expr) {
  return assembler_.Place(expr, NeedsMask(expr), [&] { return Translate(expr); });
}

/// Whether it may report a bad index.
bool Translator::NeedsMask(const Expr& expr) {
  if (expr.IsUniform()) return false;
  if (const auto known = needs_mask_.find(expr.id()); known != needs_mask_.end())
    return known->second;
  const bool needs = (expr.op() == Op::kToIndex && expr->checked_by != ir::kNoOrigin) ||
                     std::ranges::any_of(expr->args, [&](const Expr& x) { return NeedsMask(x); });
  return needs_mask_[expr.id()] = needs;
}

ValueId Translator::Translate(const Expr& expr) {
  const DType dtype = expr.dtype();
  if (expr.IsLiteral()) return EmitLiteral(assembler_, dtype, expr.Value());
  if (expr.IsUniform()) {
    return assembler_.Emit({.code = Code::kArgument, .number = context_.Uniform(expr)},
                           LaneBytes(dtype));
  }
  switch (expr.op()) {
    case Op::kVariable: {
      Instruction instruction{.code = Code::kPositions, .varies = VariesOf(expr)};
      if (dtype != DType::kIndex) {
        instruction.code = Code::kLoad;
        instruction.address.array = arrays_.at(expr->serial);
      }
      return assembler_.Emit(instruction, LaneBytes(dtype));
    }
    case Op::kLoad: return EmitWiden(assembler_, dtype, Load(expr));
    case Op::kSum:
    case Op::kProduct: return Sum(expr);
    case Op::kToIndex: return ClampedIndex(expr);
    case Op::kSelect:
      return assembler_.Compute(FunctionOf(Form::kSelect, dtype),
                                {(*this)(expr.arg(0)), (*this)(expr.arg(1)), (*this)(expr.arg(2))},
                                LaneBytes(dtype));
    case Op::kIf: return Branches(expr);
    case Op::kReduce:
    case Op::kDot: return Reduction(expr);
    case Op::kFold: return Fold(expr);
    default: break;
  }
  if (const ValueId fused = Fused(expr); fused != kNone) return fused;
  const DType from = expr.arg(0).dtype();
  const ValueId a = (*this)(expr.arg(0));
  if (IsUnary(expr.op())) {
    const bool keeps_value = expr.op() == Op::kCast && dtype == ComputeType(from);
    return keeps_value ? a : EmitUnary(assembler_, expr.op(), from, dtype, a);
  }
  return EmitBinary(assembler_, expr.op(), from, a, (*this)(expr.arg(1)));
}

/// Adds the term that varies most to the sum of the others, which can then be hoisted.
ValueId Translator::Sum(const Expr& sum) {
  const auto varying = [](const ir::Term& term) {
    ir::Term part{.factors = term.factors};
    std::erase_if(part.factors, [](const Expr& factor) { return factor.IsUniform(); });
    return part;
  };
  ir::Polynomial rest = ir::Polynomial::Of(sum);
  const ir::Term last = varying(std::ranges::max(rest.terms, {}, [&](const ir::Term& term) {
    const auto [scope, varies] = assembler_.BindingOf(term.ToExpr());
    return std::tuple(varies, scope, !varying(term).factors.empty());
  }));
  Expr coefficient = ir::IndexLiteral(0);
  std::erase_if(rest.terms, [&](ir::Term term) {
    if (!std::ranges::equal(varying(term).factors, last.factors, &Expr::Is)) return false;
    std::erase_if(term.factors, [](const Expr& factor) { return !factor.IsUniform(); });
    coefficient = coefficient + term.ToExpr();
    return true;
  });

  ValueId product = (*this)(last.factors.front());
  for (size_t i = 1; i < last.factors.size(); ++i) {
    product = EmitBinary(assembler_, Op::kMul, DType::kIndex, product, (*this)(last.factors[i]));
  }
  const ValueId others = (*this)(rest.ToExpr());
  if (coefficient.Is(ir::IndexLiteral(1)))
    return EmitBinary(assembler_, Op::kAdd, DType::kIndex, product, others);
  return assembler_.Compute(FunctionOf(Form::kMulAdd, DType::kIndex),
                            {product, (*this)(coefficient), others}, 8);
}

ValueId Translator::ClampedIndex(const Expr& expr) {
  const Expr whole = Cast(expr.arg(0), DType::kInt64);
  const Expr extent = Cast(expr.arg(1), DType::kInt64);
  if (expr->checked_by != ir::kNoOrigin) {
    const ValueId survey = Survey(assembler_.Mask() && (whole < 0 || whole >= extent));
    // As an argument, so that layers that differ only in their nodes share a kernel.
    const code::Argument node = context_.Uniform(ir::Literal(DType::kUInt32, expr->checked_by));
    assembler_.Emit(
        {.code = Code::kReport,
         .operands = {survey, assembler_.Emit({.code = Code::kArgument, .number = node}, 4), kNone,
                      kNone, kNone},
         .address = {.tensor = context_.PointerTo({})}});
  }
  return (*this)(Max(Min(whole, extent - 1), 0));
}

ValueId Translator::Survey(const Expr& condition) {
  return assembler_.Emit({.code = Code::kSurvey,
                          .varies = VariesOf(condition),
                          .operands = {(*this)(condition), kNone, kNone, kNone, kNone}},
                         4);
}

/// A side is computed for the whole block if any element takes it.
ValueId Translator::Branches(const Expr& choice) {
  const Expr& condition = choice.arg(0);
  const ValueId survey = Survey(condition);
  const auto side = [&](int bit, const Expr& mask, const Expr& value) {
    return assembler_.Branch(survey, (*this)(ir::Literal(DType::kInt32, bit)), mask,
                             [&] { return (*this)(value); });
  };
  const ValueId if_true = side(kAnyTrue, condition, choice.arg(1));
  const ValueId if_false = side(kAnyFalse, !condition, choice.arg(2));
  return assembler_.Emit({.code = Code::kChoose,
                          .varies = VariesOf(choice),
                          .function = FunctionOf(Form::kSelect, choice.dtype()),
                          .operands = {(*this)(condition), if_true, if_false, survey, kNone}},
                         LaneBytes(choice.dtype()));
}

}  // namespace radeonml::codegen::cpu
