#pragma once

#include <array>
#include <unordered_map>

#include "codegen/cpu/arithmetic.h"
#include "codegen/cpu/context.h"

namespace radeonml::codegen::cpu {

/// What a fused group stores: an element's offset, its value, and its guard. The variables of a
/// program replace the group's own in all three together.
using Effect = std::array<ir::Expr, 3>;

inline Effect EffectOf(const passes::FusedGroup& group, const ir::Expr& value,
                       const Context& context) {
  return {context.layouts().Offset(group.result, group.at), value, group.guard};
}

/// Translates expressions into one program. Open its loops, store one value, and finish.
class Translator {
 public:
  /// For `Loops`, where a block is to be one row.
  static constexpr int kNoRows = -1;

  explicit Translator(Context& context) : context_(context) {}

  /// Opens the loop over the kernel's variable `number`, unless that is a literal.
  void Loop(int number, const ir::Expr& variable, code::Varies side, const ir::Size& width = 1);
  /// Opens the loops over all of the kernel's variables. `row` and `column` are their numbers.
  void Loops(const ir::Index& variables, int row, int column);
  /// Has a placeholder stand for one of the kernel's arrays, which `variables` index.
  void BindArray(const ir::Expr& placeholder, int array, const ir::Index& variables);

  // Each of these finishes the program.
  code::ProgramId Store(const ir::Tensor& result, const Effect& effect);
  code::ProgramId StoreInArray(int array, const ir::Expr& value);

 private:
  ValueId operator()(const ir::Expr& expr);
  ValueId Translate(const ir::Expr& expr);
  bool NeedsMask(const ir::Expr& expr);
  code::Varies VariesOf(const ir::Expr& expr) const { return assembler_.BindingOf(expr).varies; }

  ValueId Sum(const ir::Expr& sum);
  ValueId ClampedIndex(const ir::Expr& expr);
  ValueId Survey(const ir::Expr& condition);
  ValueId Branches(const ir::Expr& choice);

  // In translate_fused.cpp. Each gives `kNone` for an expression that it does not suit.
  ValueId Fused(const ir::Expr& expr);
  ValueId ClampedSum(const ir::Expr& expr);

  // In translate_memory.cpp.
  code::Address AddressOf(const ir::Tensor& tensor, const ir::Expr& position);
  /// Its stored bits.
  ValueId Load(const ir::Expr& load);
  code::ProgramId Finish(const code::Address& address, ValueId value, ValueId guard);

  // In translate_loops.cpp.
  ValueId Reduction(const ir::Expr& reduction);
  ValueId Reduce(Op combiner, const ir::Expr& term, const ir::Index& steps, const ir::Expr& column,
                 code::Varies varies);
  ValueId Accumulator(const ir::Expr& first, code::Varies varies);
  void Accumulate(ValueId total, Op combiner, const ir::Expr& term, bool along_columns);
  void OpenLoop(const ir::Expr& variable, code::Varies side, ValueId first, ValueId end,
                int step = 1);
  ValueId Fold(const ir::Expr& fold);

  Context& context_;
  Assembler assembler_;
  std::unordered_map<uint64_t, int> arrays_;  ///< By their placeholders.
  std::unordered_map<Digest, bool> needs_mask_;
};

}  // namespace radeonml::codegen::cpu
