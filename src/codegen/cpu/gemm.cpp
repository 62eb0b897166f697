// GEMMs, and attention, which is two of them.

#include <array>

#include "codegen/cpu/axes.h"
#include "codegen/cpu/families.h"
#include "codegen/cpu/translator.h"
#include "codegen/cpu/weights.h"

namespace radeonml::codegen::cpu {
namespace {

using namespace ir;

/// The program that stores `value` in array 0. Each of `axes` becomes one variable.
code::ProgramId Stage(Context& context, Expr value, const std::vector<Index>& axes, int row,
                      int column) {
  Index variables;
  for (const Index& axis : axes) variables.push_back(Flattened(axis, {&value, 1}));
  Translator translator(context);
  if (IsLong(variables[row]) && IsInPieces(value, variables[column])) {
    // The rows fill the vectors, and each step takes only its own piece.
    translator.Loops(variables, Translator::kNoRows, row);
  } else {
    translator.Loops(variables, row, column);
  }
  return translator.StoreInArray(0, value);
}

/// The offset of each row of the left operand, if that lies in a tensor with no gaps.
Expr RowOffset(const Expr& left, const Index& k, const passes::Layouts& layouts) {
  if (left.op() != Op::kLoad || left.dtype() != DType::kFloat32) return {};
  Expr offset = layouts.Offset(left);
  const Expr step = Flattened(k, {&offset, 1});
  offset = offset - step;
  return offset.Uses(step) ? Expr() : offset;
}

/// A translator with loops over a batch, rows and columns, which replace those axes in `exprs`.
/// `block` stands for the elements of the first arrays, and `per_row` for those of the next.
Translator OverBlock(Context& context, const std::array<Index, 3>& axes, std::span<Expr> exprs,
                     std::span<const Expr> block, std::span<const Expr> per_row = {}) {
  Index variables;
  for (const Index& axis : axes) variables.push_back(Flattened(axis, exprs));
  Translator translator(context);
  translator.Loops(variables, 1, 2);
  int array = 0;
  for (const Expr& element : block) translator.BindArray(element, array++, variables);
  for (const Expr& element : per_row) translator.BindArray(element, array++, variables.Slice(0, 2));
  return translator;
}

code::ProgramId Epilogue(const passes::FusedGroup& group, const Expr& value, Context& context,
                         std::span<const Expr> per_row = {}) {
  const passes::Gemm& gemm = *group.gemm;
  Effect exprs = EffectOf(group, value, context);
  return OverBlock(context, {gemm.batch, gemm.m, gemm.n}, exprs, gemm.accumulators, per_row)
      .Store(group.result, exprs);
}

}  // namespace

std::optional<code::Gemm> GemmNest(const passes::FusedGroup& group, Context& context) {
  if (!group.gemm || !HasMicrokernel(*group.gemm)) return std::nullopt;
  const passes::Gemm& gemm = *group.gemm;
  const Index rows = gemm.m.Joined(gemm.window);
  const auto count = [&](const Index& axis) { return context.Uniform(Extents(axis).Count()); };
  code::Gemm nest{.batch = count(gemm.batch),
                  .m = count(rows),
                  .n = count(gemm.n),
                  .window = static_cast<int>(gemm.accumulators.size()),
                  .is_of_bytes = gemm.is_of_bytes,
                  .weights = PackWeights(gemm, context)};

  // A single row meets packed weights in a microkernel that needs it padded.
  const bool is_packed = nest.weights && nest.weights->format != code::Weights::Format::kWords;
  const Expr offset =
      is_packed && rows.empty() ? Expr() : RowOffset(gemm.left, gemm.k, context.layouts());
  const int first_step =
      offset.IsNull() && !is_packed && IsLong(gemm.k.back()) ? gemm.k.Rank() - 1 : 0;
  const Index runs = gemm.k.Slice(0, first_step);
  const Index steps = gemm.k.From(first_step);
  nest.runs = count(runs);
  nest.run_length = count(steps);
  if (offset.IsNull()) {
    nest.left = Stage(context, AsOperand(gemm.left, gemm, context.target()),
                      {gemm.batch, rows, runs, steps}, 1, 3);
  } else {
    nest.left_in_place = context.PointerTo(Tensor(gemm.left->tensor));
    nest.left = Stage(context, offset, {gemm.batch, rows, {}}, 2, 1);
  }
  if (!nest.weights) {
    nest.right = Stage(context, AsOperand(gemm.right, gemm, context.target()),
                       {gemm.batch, gemm.n, runs, steps}, 3, 1);
  }
  nest.epilogue = Epilogue(group, group.value, context);
  return nest;
}

std::optional<code::Attention> AttentionNest(const passes::FusedGroup& group, Context& context) {
  if (!group.gemm || !group.gemm->attention) return std::nullopt;
  const passes::Gemm& gemm = *group.gemm;
  const passes::Attention& attention = *gemm.attention;
  const auto count = [&](const Index& axis) { return context.Uniform(Extents(axis).Count()); };
  const auto stage = [&](const Expr& operand, const Index& rows, const Index& columns) {
    return Stage(context, AsOperand(operand, gemm, context.target()), {gemm.batch, rows, columns},
                 1, 2);
  };
  const std::array statistics = {attention.greatest, attention.total};
  const auto over_scores = [&](Expr value, const Expr& element) {
    Translator translator =
        OverBlock(context, {gemm.batch, gemm.m, gemm.k}, {&value, 1}, {&element, 1}, statistics);
    return translator.StoreInArray(0, value);
  };
  code::Attention nest{count(gemm.batch),
                       count(gemm.m),
                       count(gemm.k),
                       count(attention.channels),
                       count(gemm.n),
                       stage(attention.query, gemm.m, attention.channels),
                       stage(attention.key, attention.channels, gemm.k),
                       stage(gemm.right, gemm.k, gemm.n),
                       over_scores(attention.score, attention.similarity)};

  Expr value = group.value;
  if (attention.IsSoftmax()) {
    const Expr& sum = gemm.accumulators.front();
    Expr mean = Widen(sum) / attention.total;
    if (attention.weights == passes::Attention::Weights::kMaskedSoftmax) {
      mean = Select(
          attention.greatest == Literal(DType::kFloat32, Identity(Op::kMax, DType::kFloat32)), 0,
          mean);
    }
    value = Replaced(value, sum, Narrow(mean, sum.dtype()));
  } else {
    nest.weight = over_scores(AsOperand(gemm.left, gemm, context.target()), attention.own_score);
  }
  nest.epilogue = Epilogue(group, value, context, statistics);
  return nest;
}

}  // namespace radeonml::codegen::cpu
