// Walking and rewriting expressions. Each shared part is visited once.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "ir/size.h"
#include "ir/tensor.h"

namespace radeonml::ir {

/// Calls `visit` on each node, parents first. It goes on into the operands if that returns true.
void Visit(const Expr& root, const std::function<bool(const Expr&)>& visit);

/// The nodes that `matches` accepts, those inside others too.
std::vector<Expr> Find(const Expr& root, const std::function<bool(const Expr&)>& matches);
std::vector<Expr> Loads(const Expr& root);
/// Visits what is computed whenever `root` is: nothing in a branch of an `If` or in a loop.
void VisitUnconditional(std::span<const Expr> roots, const std::function<void(const Expr&)>& visit);
/// The reductions that `VisitUnconditional` reaches.
std::vector<Expr> OuterReductions(const Expr& root);
/// The operands of a load, and the variables of a loop, as an index.
inline Index IndexOf(const Expr& load) { return {load->args.begin(), load->args.end()}; }
inline Index BoundBy(const Expr& loop) { return {loop->bound.begin(), loop->bound.end()}; }
/// Those of `variables` that any of `exprs` uses, in their order.
Index UsedBy(std::span<const Expr> exprs, const Index& variables);
inline Index UsedBy(const Expr& expr, const Index& variables) {
  return UsedBy({&expr, 1}, variables);
}
/// Whether computing it may report a bad index.
bool Raises(const Expr& expr);
/// Roughly, how many steps its loops take, as a uniform float64.
Expr LoopSteps(const Expr& expr);

/// Applies a rule from the top down, and simplifies what changes.
class Rewriter {
 public:
  /// Returns the replacement of a node, or nothing to have its operands rewritten.
  using Rule = std::function<std::optional<Expr>(const Expr&, Rewriter&)>;

  explicit Rewriter(Rule rule) : rule_(std::move(rule)) {}
  Expr operator()(const Expr& expr);
  Index operator()(const Index& index);

 private:
  Rule rule_;
  std::unordered_map<Digest, Expr> done_;
};

/// Replaces each variable of `from` by its counterpart in `to`. Literals in `from` are passed over.
Rewriter Substitution(Index from, Index to);
inline Expr Substitute(const Expr& expr, const Index& from, const Index& to) {
  return Substitution(from, to)(expr);
}
/// Replaces each load from a map by that map's definition, all the way down to those that `stay`.
Rewriter Inlining(std::function<bool(const Tensor&)> stays);
/// `root` with `replacement` wherever `part` appears.
inline Expr Replaced(const Expr& root, const Expr& part, const Expr& replacement) {
  return Rewriter([&](const Expr& expr, Rewriter&) {
    return expr.Is(part) ? std::optional(replacement) : std::nullopt;
  })(root);
}

}  // namespace radeonml::ir
