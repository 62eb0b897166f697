#pragma once

#include <functional>
#include <initializer_list>
#include <unordered_map>
#include <vector>

#include "executable/cpu_program.h"
#include "ir/build.h"

namespace radeonml::codegen::cpu {

/// Collects a program's instructions in nested scopes, which are loops and the sides of branches.
/// It computes each expression once, outside all the loops whose variables it does not use.
class Assembler {
 public:
  using Instruction = executable::cpu::Instruction;
  using ValueId = executable::cpu::ValueId;
  using Varies = executable::cpu::Varies;

  /// Where a variable gets its value.
  struct Binding {
    size_t scope = 0;
    Varies varies = Varies::kNot;
  };

  /// Appends the instruction to the innermost scope. With `bytes`, it gets a new result.
  ValueId Emit(Instruction instruction, int bytes = 0);
  /// Applies a function to values. The result varies as they do.
  ValueId Compute(const executable::cpu::Function& function,
                  std::initializer_list<ValueId> operands, int bytes);
  /// Takes back the last instruction, if it is the one that computes all of `value`.
  std::optional<Instruction> Retract(ValueId value, Varies varies);

  /// The value of `expr`. Unless it is known, `emit` is called in the scope where it belongs. One
  /// that `needs_mask` stays inside the masks of the present scope.
  ValueId Place(const ir::Expr& expr, bool needs_mask, const std::function<ValueId()>& emit);
  void Bind(const ir::Expr& variable, Binding binding) { bindings_[variable->serial] = binding; }
  /// The innermost scope of its variables, and how they vary together.
  Binding BindingOf(const ir::Expr& expr) const;

  /// Emits `loop`, and opens the scope of its body, in which `variable` counts.
  void OpenLoop(const Instruction& loop, const ir::Expr& variable);
  void CloseLoop();
  /// Emits `body` in a scope that is skipped unless the survey has the bit.
  ValueId Branch(ValueId survey, ValueId bit, const ir::Expr& mask,
                 const std::function<ValueId()>& body);
  /// Declares that `variable` is `value` in the innermost scope.
  void Define(const ir::Expr& variable, ValueId value);
  /// Declares that the innermost scope counts only for the elements where `mask` holds.
  void Restrict(const ir::Expr& mask) { scopes_.back().mask = mask; }

  /// Which of the block's elements the present scope counts for.
  ir::Expr Mask() const;
  /// Along which sides a loop is open.
  Varies OpenSides() const;
  const executable::cpu::Value& operator[](ValueId value) const { return values_[value]; }

  executable::cpu::Program Finish() &&;

 private:
  struct Scope {
    ValueId counter = executable::cpu::kNone;  ///< Of a loop.
    Varies side = Varies::kNot;
    ir::Expr mask;
    std::vector<Instruction> instructions;
    std::unordered_map<Digest, ValueId> known;
  };

  std::vector<Instruction> CloseScope();
  void Append(const std::vector<Instruction>& instructions);

  std::vector<Scope> scopes_ = std::vector<Scope>(1);
  std::vector<executable::cpu::Value> values_;
  std::unordered_map<uint64_t, Binding> bindings_;
};

}  // namespace radeonml::codegen::cpu
