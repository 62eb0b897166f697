// A *symbol* is a number that each run supplies: a dimension of an input, a value read from the
// device, or a variable of a loop. The compiler sees one value of it, the *hint*. Whenever it
// decides anything by a symbolic value, it records a *guard*: an expression that must keep the
// value it has. The plan then serves all values of the symbols that pass its guards.
//
// Recording is automatic, in `Expr::Value` and in the comparisons of `Size`. Careless code
// therefore plans more often than it must, but is never wrong.
#pragma once

#include <unordered_set>
#include <vector>

#include "ir/expr.h"

namespace radeonml::ir {

/// Collects the guards of its thread while it lives, unless a newer scope does.
class GuardScope {
 public:
  GuardScope();
  ~GuardScope();
  GuardScope(const GuardScope&) = delete;
  GuardScope& operator=(const GuardScope&) = delete;

  /// Those recorded since the last call, in order, and each once.
  std::vector<Expr> Take();

 private:
  friend void Pin(const Expr& uniform);

  GuardScope* outer_;
  std::vector<Expr> guards_;
  std::unordered_set<Digest> seen_;
};

/// Records that an expression must keep its value.
void Pin(const Expr& uniform);

/// The value of a uniform condition, which becomes a guard.
inline bool Holds(const Expr& condition) { return condition.Value().bits != 0; }

/// `dtype` is not kIndex, since nothing is known of a symbol's range. `Size` makes it an index.
Expr Symbol(size_t number, DType dtype, Scalar hint);

/// A new parameter with the value of a uniform expression, which the simplifier cannot see through.
/// An index must be above 1 or negative, and guarded to stay so.
Expr Parameter(DType dtype, const Expr& definition);

}  // namespace radeonml::ir
