#include "ir/guards.h"

#include <utility>

#include "base/error.h"

namespace radeonml::ir {
namespace {

thread_local GuardScope* innermost_scope = nullptr;

}  // namespace

GuardScope::GuardScope() : outer_(std::exchange(innermost_scope, this)) {}

GuardScope::~GuardScope() { innermost_scope = outer_; }

std::vector<Expr> GuardScope::Take() {
  seen_ = {};
  return std::exchange(guards_, {});
}

void Pin(const Expr& uniform) {
  GuardScope* scope = uniform->symbolic ? innermost_scope : nullptr;
  if (scope == nullptr) return;
  Expect(uniform.IsUniform(), "a guard on what the host knows");
  if (scope->seen_.insert(uniform.id()).second) scope->guards_.push_back(uniform);
}

Expr Symbol(size_t number, DType dtype, Scalar hint) {
  Expect(dtype != DType::kIndex, "a symbol for a value, not for an index");
  return Expr({.op = Op::kParameter,
               .dtype = dtype,
               .hint = hint,
               .symbol = number,
               .serial = NextSerial()});
}

Expr Parameter(DType dtype, const Expr& definition) {
  // A long chain of nodes must not make an expression too deep to walk.
  constexpr int kDeepest = 400;
  return Expr({.op = Op::kParameter,
               .dtype = dtype,
               .hint = definition->hint,
               .definition = definition->full_depth <= kDeepest
                                 ? definition
                                 : Expr({.dtype = definition.dtype(), .hint = definition.Value()}),
               .serial = NextSerial()});
}

}  // namespace radeonml::ir
