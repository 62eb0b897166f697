#include "ir/traverse.h"

#include <algorithm>
#include <ranges>
#include <unordered_set>

#include "ir/bounds.h"

namespace radeonml::ir {

void Visit(const Expr& root, const std::function<bool(const Expr&)>& visit) {
  std::unordered_set<Digest> seen;
  std::vector<const Expr*> stack = {&root};
  while (!stack.empty()) {
    const Expr& expr = *stack.back();
    stack.pop_back();
    if (!seen.insert(expr.id()).second || !visit(expr)) continue;
    for (const Expr& arg : expr->args | std::views::reverse) stack.push_back(&arg);
  }
}

std::vector<Expr> Find(const Expr& root, const std::function<bool(const Expr&)>& matches) {
  std::vector<Expr> found;
  Visit(root, [&](const Expr& expr) {
    if (matches(expr)) found.push_back(expr);
    return true;
  });
  return found;
}

std::vector<Expr> Loads(const Expr& root) {
  std::vector<Expr> loads;
  Visit(root, [&](const Expr& expr) {
    if (expr.op() == Op::kLoad) loads.push_back(expr);
    return expr->reads;
  });
  return loads;
}

void VisitUnconditional(std::span<const Expr> roots,
                        const std::function<void(const Expr&)>& visit) {
  std::unordered_set<Digest> seen;
  const std::function<void(const Expr&)> enter = [&](const Expr& expr) {
    if (expr.IsUniform() || !seen.insert(expr.id()).second) return;
    visit(expr);
    if (expr.op() == Op::kIf) return enter(expr.arg(0));
    if (!IsLoop(expr.op())) std::ranges::for_each(expr->args, enter);
  };
  std::ranges::for_each(roots, enter);
}

std::vector<Expr> OuterReductions(const Expr& root) {
  std::vector<Expr> reductions;
  if (!root->loops) return reductions;
  VisitUnconditional({&root, 1}, [&](const Expr& expr) {
    if (expr.op() == Op::kReduce) reductions.push_back(expr);
  });
  return reductions;
}

Index UsedBy(std::span<const Expr> exprs, const Index& variables) {
  Index used = variables;
  std::erase_if(used, [&](const Expr& variable) {
    return std::ranges::none_of(exprs, [&](const Expr& expr) { return expr.Uses(variable); });
  });
  return used;
}

bool Raises(const Expr& expr) {
  const auto raises = [](const Expr& x) {
    return x.op() == Op::kToIndex && x->checked_by != kNoOrigin;
  };
  return !expr->args.empty() && !Find(expr, raises).empty();
}

Expr LoopSteps(const Expr& expr) {
  Expr total = Amount(0);
  if (!expr->loops) return total;
  Bounds bounds;
  const auto count = [&](const Expr& loop) {
    if (loop.op() != Op::kFold) return Amount(Extents(BoundBy(loop)).Count());
    // A count that depends on data is usually far below its limit.
    constexpr int kUsualCount = 64;
    const Expr& steps = loop.arg(1);
    return Min(bounds.Upper(steps),
               Amount(steps->reads ? kUsualCount : Size(loop->bound[1]->extent)));
  };
  const std::vector<Expr> loops = Find(expr, [](const Expr& x) { return IsLoop(x.op()); });
  for (const Expr& loop : loops) {
    Expr steps = count(loop);
    // A loop that uses no variable of the one around it is computed once, ahead of that.
    for (const Expr& outer : loops) {
      if (!UsedBy(loop, BoundBy(outer)).empty()) steps = steps * count(outer);
    }
    total = total + steps;
  }
  return total;
}

Expr Rewriter::operator()(const Expr& expr) {
  if (expr.IsUniform()) return expr;
  if (const auto done = done_.find(expr.id()); done != done_.end()) return done->second;
  std::optional<Expr> result = rule_(expr, *this);
  if (!result) {
    std::vector<Expr> args;
    args.reserve(expr->args.size());
    for (const Expr& arg : expr->args) args.push_back((*this)(arg));
    const bool is_same = std::ranges::equal(args, expr->args, &Expr::Is);
    result = is_same ? expr : WithArgs(expr, std::move(args));
  }
  return done_.emplace(expr.id(), *result).first->second;
}

Index Rewriter::operator()(const Index& index) {
  Index result;
  for (const Expr& expr : index) result.push_back((*this)(expr));
  return result;
}

Rewriter Substitution(Index from, Index to) {
  return Rewriter([from = std::move(from), to = std::move(to)](const Expr& expr,
                                                               Rewriter&) -> std::optional<Expr> {
    const auto used = std::ranges::find_if(from, [&](const Expr& x) { return expr.Uses(x); });
    if (used == from.end()) return expr;
    if (expr.op() == Op::kVariable) return to[used - from.begin()];
    return std::nullopt;
  });
}

Rewriter Inlining(std::function<bool(const Tensor&)> stays) {
  return Rewriter(
      [stays = std::move(stays)](const Expr& x, Rewriter& rewrite) -> std::optional<Expr> {
        if (x.op() != Op::kLoad) return std::nullopt;
        const Tensor tensor(x->tensor);
        return !tensor->IsMap() || stays(tensor) ? x : rewrite(tensor.Inlined(IndexOf(x)));
      });
}

}  // namespace radeonml::ir
