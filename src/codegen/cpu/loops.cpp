// Maps and reductions, and the GEMMs of types that have no microkernel.

#include <algorithm>
#include <array>
#include <ranges>

#include "codegen/cpu/axes.h"
#include "codegen/cpu/families.h"
#include "codegen/cpu/translator.h"

namespace radeonml::codegen::cpu {
namespace {

using namespace ir;
using code::Varies;

/// The fused group's value, with a reduction in place of each accumulator of its GEMM.
Expr ValueOf(const passes::FusedGroup& group) {
  if (!group.gemm) return group.value;
  const passes::Gemm& gemm = *group.gemm;
  Index sums;
  for (const Expr& accumulator : gemm.accumulators) {
    const Index in_window = Unflatten(IndexLiteral(sums.Rank()), Extents(gemm.window));
    const Expr term = Cast(gemm.left, accumulator.dtype()) * Cast(gemm.right, accumulator.dtype());
    sums.push_back(Reduce(Op::kAdd, Extents(gemm.k), [&](const Index& k) {
      return Substitute(term, gemm.k.Joined(gemm.window), k.Joined(in_window));
    }));
  }
  return Substitute(group.value, {gemm.accumulators.begin(), gemm.accumulators.end()}, sums);
}

/// Whether the reduction's steps, rather than its results, should lie side by side in a vector.
bool RunsAlongSteps(const Expr& reduction, const Index& outer, const passes::Layouts& layouts) {
  if (!IsLong(Variable(Extents(outer).Count()))) return true;
  Expr term = reduction.arg(0);
  const Index steps = Merged(BoundBy(reduction), {&term, 1}, layouts);
  const Expr contiguous = ContiguousVariable(term, steps, layouts);
  return !contiguous.IsNull() && IsLong(contiguous);
}

}  // namespace

code::Loops LoopNest(const passes::FusedGroup& group, Context& context) {
  const passes::Layouts& layouts = context.layouts();
  Effect exprs = EffectOf(group, ValueOf(group), context);
  Index inner = Split(group.variables, exprs);
  const std::vector<Expr> reductions = OuterReductions(exprs[1]);
  Index outer = reductions.empty() ? inner : UsedBy(reductions, inner);
  std::erase_if(inner,
                [&](const Expr& x) { return std::ranges::count(outer, x.id(), &Expr::id) > 0; });
  if (reductions.empty() && outer.Rank() > 1 && IsInPieces(exprs[1], outer.back())) {
    inner = {outer.back()};
    outer.pop_back();
  }
  Size width = Extents(inner).Count();
  bool runs_along_steps = false;
  for (const Expr& reduction : reductions) {
    if (!RunsAlongSteps(reduction, outer, layouts)) continue;
    runs_along_steps = true;
    width = Max(width, Extents(BoundBy(reduction)).Count());
  }
  outer = Merged(outer, exprs, layouts);
  inner = Merged(inner, exprs, layouts);

  enum Number : uint8_t { kOuter, kRow, kColumn, kInner, kInnerColumn };
  Index variables(code::kMostVariables, IndexLiteral(0));
  if (runs_along_steps) {
    variables[kInnerColumn] = TakeLong(inner, exprs);
  } else {
    // Short axes, such as the three channels of an image, become rows even where they are
    // contiguous.
    const auto last_long = std::ranges::find_if(outer | std::views::reverse, IsLong).base();
    const int after =
        last_long == outer.begin() ? outer.Rank() : static_cast<int>(last_long - outer.begin());
    variables[kRow] = Flattened(outer.From(after), exprs);
    outer.resize(after);
    variables[kColumn] = TakeLong(outer, exprs);
  }
  if (variables[kRow].IsLiteral()) variables[kRow] = TakeLong(outer, exprs);
  variables[kOuter] = Flattened(outer, exprs);
  variables[kInner] = Flattened(inner, exprs);

  Translator translator(context);
  translator.Loop(kColumn, variables[kColumn], Varies::kByColumn);
  translator.Loop(kOuter, variables[kOuter], Varies::kNot);
  translator.Loop(kRow, variables[kRow], Varies::kByRow, width);
  translator.Loop(kInner, variables[kInner], Varies::kNot);
  translator.Loop(kInnerColumn, variables[kInnerColumn], Varies::kByColumn);
  const auto extent = [&](Number number) { return context.Uniform(Extents(variables)[number]); };
  return {{extent(kOuter), extent(kRow), extent(kColumn)},
          {extent(kInner), extent(kInnerColumn)},
          translator.Store(group.result, exprs)};
}

}  // namespace radeonml::codegen::cpu
