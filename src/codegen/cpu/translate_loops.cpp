// Reductions and folds.

#include <algorithm>

#include "codegen/cpu/axes.h"
#include "codegen/cpu/translator.h"

namespace radeonml::codegen::cpu {

using namespace code;
using Form = Function::Form;
using ir::Expr;

namespace {

/// A longer sum is made of partial sums, so that rounding errors pile up over short runs only.
constexpr int kLongestSerialSum = 256;

}  // namespace

/// Where no loop over columns is open, the steps become the columns. Otherwise each step is applied
/// to the whole block.
ValueId Translator::Reduction(const Expr& reduction) {
  const DType dtype = reduction.dtype();
  // Fresh variables, because fusion may have put one copy of this loop inside another.
  const ir::Index fresh = ir::Variables(ir::Extents(BoundBy(reduction)));
  Expr term = reduction.arg(0);
  if (reduction.op() == Op::kDot) term = Widen(term) * Widen(reduction.arg(1));
  term = Substitute(term, BoundBy(reduction), fresh);
  ir::Index steps = Merged(fresh, {&term, 1}, context_.layouts());

  Expr column;
  if (assembler_.OpenSides() <= Varies::kByRow) {
    column = ContiguousVariable(term, steps, context_.layouts());
    if (column.IsNull() || !IsLong(column)) {
      column = Flattened(steps, {&term, 1});
      steps = {column};
    }
    if (!term.Uses(column)) column = {};
  }
  if (!column.IsNull())
    std::ranges::stable_partition(steps, [&](const Expr& x) { return !x.Is(column); });
  const ValueId total = Reduce(reduction->combiner, term, steps, column, VariesOf(reduction));
  return IsFloat(dtype) ? total : EmitFit(assembler_, dtype, total);
}

ValueId Translator::Reduce(Op combiner, const Expr& term, const ir::Index& steps,
                           const Expr& column, Varies varies) {
  const DType dtype = term.dtype();
  const Expr identity = ir::Literal(dtype, Identity(combiner, dtype));
  const Expr& step = steps.front();
  const ir::Size extent(step->extent);
  const bool is_column = !column.IsNull() && step.Is(column);
  const auto add = [&](ValueId total, ValueId part) {
    assembler_.Emit({.varies = varies,
                     .function = FunctionOf(Form::kPlain, dtype, combiner),
                     .result = total,
                     .operands = {total, part, kNone, kNone, kNone}});
  };
  const auto add_steps = [&](ValueId total, ValueId first, ValueId end) {
    OpenLoop(step, is_column ? Varies::kByColumn : Varies::kNot, first, end);
    if (steps.size() == 1) {
      Accumulate(total, combiner, term, is_column);
    } else {
      add(total, Reduce(combiner, term, steps.From(1), column, varies));
    }
    assembler_.CloseLoop();
    return total;
  };

  const ValueId zero = (*this)(ir::IndexLiteral(0));
  const ValueId count = (*this)(extent.expr());
  const ValueId total = Accumulator(identity, varies);
  if (is_column || combiner != Op::kAdd || !IsFloat(dtype) ||
      (!extent.symbolic() && extent <= kLongestSerialSum)) {
    return add_steps(total, zero, count);
  }
  const Expr start = ir::Variable(extent);
  OpenLoop(start, Varies::kNot, zero, count, kLongestSerialSum);
  const ValueId end = (*this)(Min(start + kLongestSerialSum, extent));
  add(total, add_steps(Accumulator(identity, varies), (*this)(start), end));
  assembler_.CloseLoop();
  return total;
}

ValueId Translator::Accumulator(const Expr& first, Varies varies) {
  return assembler_.Emit({.varies = varies,
                          .function = FunctionOf(Form::kCopy, first.dtype()),
                          .operands = {(*this)(first), kNone, kNone, kNone, kNone}},
                         LaneBytes(first.dtype()));
}

void Translator::Accumulate(ValueId total, Op combiner, const Expr& term, bool along_columns) {
  const DType dtype = term.dtype();
  const auto is_wide = [&](const Expr& x) {
    return !along_columns || VariesOf(x) >= Varies::kByColumn;
  };
  const bool is_product = combiner == Op::kAdd && term.op() == Op::kMul && IsFloat(dtype) &&
                          std::ranges::all_of(term->args, is_wide);
  Instruction instruction{.varies = assembler_[total].varies, .result = total};
  size_t count = 0;
  for (const Expr& operand : is_product ? term->args : std::vector{term})
    instruction.operands.at(count++) = (*this)(operand);
  if (along_columns) {
    instruction.varies = instruction.varies | Varies::kByColumn;
    instruction.function =
        FunctionOf(is_product ? Form::kDotRows : Form::kReduceRows, dtype, combiner);
  } else {
    instruction.operands.at(count) = total;
    instruction.function =
        is_product ? FunctionOf(Form::kMulAdd, dtype) : FunctionOf(Form::kPlain, dtype, combiner);
  }
  assembler_.Emit(instruction);
}

void Translator::OpenLoop(const Expr& variable, Varies side, ValueId first, ValueId end, int step) {
  assembler_.OpenLoop({.code = Code::kLoop,
                       .varies = side,
                       .operands = {first, end, kNone, kNone, kNone},
                       .number = -step},
                      variable);
}

/// The block takes as many steps as its slowest element, and the others keep their states.
ValueId Translator::Fold(const Expr& fold) {
  const DType dtype = fold.dtype();
  const Expr& count = fold.arg(1);
  const Varies varies = VariesOf(fold);
  const ValueId state = Accumulator(fold.arg(0), varies);
  const ValueId greatest =
      assembler_.Emit({.code = Code::kGreatest,
                       .varies = VariesOf(count),
                       .operands = {(*this)(count), kNone, kNone, kNone, kNone}},
                      8);
  // The count of an element that a branch leaves out may be anything.
  const ValueId most =
      EmitBinary(assembler_, Op::kMin, DType::kIndex, greatest, (*this)(fold->bound[1]->extent));
  const ir::Index fresh = {ir::Placeholder(dtype), ir::Variable(ir::Size(fold->bound[1]->extent))};
  OpenLoop(fresh[1], Varies::kNot, (*this)(ir::IndexLiteral(0)), most);
  assembler_.Define(fresh[0], state);
  const Expr goes_on = VariesOf(count) == Varies::kNot ? ir::Bool(true) : fresh[1] < count;
  assembler_.Restrict(goes_on);
  const ValueId next =
      (*this)(Select(goes_on, Substitute(fold.arg(2), BoundBy(fold), fresh), fresh[0]));
  assembler_.Emit({.varies = varies,
                   .function = FunctionOf(Form::kCopy, dtype),
                   .result = state,
                   .operands = {next, kNone, kNone, kNone, kNone}});
  assembler_.CloseLoop();
  return state;
}

}  // namespace radeonml::codegen::cpu
