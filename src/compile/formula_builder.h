#pragma once

#include <array>
#include <map>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "executable/formulas.h"
#include "ir/size.h"

namespace radeonml::compile {

/// Turns uniform expressions into an executable's instructions. It sees through parameters, folds
/// what is constant and computes equal values once, so the layers of a model share most of theirs.
class FormulaBuilder {
 public:
  using Formula = executable::Formula;

  /// With `takes_hints`, each symbol is a constant, and the executable needs none.
  explicit FormulaBuilder(bool takes_hints) : takes_hints_(takes_hints) {}

  Formula operator()(const ir::Expr& uniform);
  Formula operator()(const ir::Size& size) { return (*this)(size.expr()); }
  /// Requires the expression to keep the value of its hint.
  void Guard(const ir::Expr& uniform);

  std::vector<executable::Instruction> Finish() && { return std::move(instructions_); }

 private:
  using Key = std::tuple<Op, DType, DType, std::array<Formula, 3>, uint64_t>;

  Formula Build(const ir::Expr& uniform);
  Formula Polynomial(const ir::Expr& uniform);
  Formula Literal(Scalar value) { return Add({.value = value}, 0); }
  Formula Add(executable::Instruction instruction, size_t operand_count);

  bool takes_hints_;
  std::vector<executable::Instruction> instructions_;
  std::vector<Scalar> literals_;  ///< For each instruction, its value if it is a literal.
  std::unordered_map<Digest, Formula> built_;
  std::map<Key, Formula> numbered_;
};

}  // namespace radeonml::compile
