#include "codegen/cpu/axes.h"

#include <algorithm>
#include <unordered_set>

#include "ir/polynomial.h"

namespace radeonml::codegen::cpu {
namespace {

using namespace ir;

/// How many divisions by or of `variables` the expressions need, with their loads' offsets.
size_t Divisions(std::span<const Expr> exprs, const Index& variables,
                 const passes::Layouts& layouts) {
  std::unordered_set<Digest> seen;
  size_t count = 0;
  const std::function<void(const Expr&)> visit = [&](const Expr& x) {
    const auto uses = [&](const Expr& variable) { return x.Uses(variable); };
    if (std::ranges::none_of(variables, uses) || !seen.insert(x.id()).second) return;
    if (x.op() == Op::kLoad) return visit(layouts.Offset(x));
    if (x.dtype() == DType::kIndex && (x.op() == Op::kDiv || x.op() == Op::kRem)) ++count;
    std::ranges::for_each(x->args, visit);
  };
  std::ranges::for_each(exprs, visit);
  return count;
}

bool FillsVector(const Size& extent) {
  constexpr int64_t kShortest = 8;
  return extent.symbolic() || extent >= kShortest;
}

}  // namespace

bool IsLong(const Expr& variable) { return FillsVector(Extents({variable}).front()); }

bool IsInPieces(const Expr& expr, const Expr& variable) {
  constexpr int64_t kFewestPieces = 4;
  const Size extent = Extents({variable}).front();
  if (extent.symbolic()) return false;
  std::unordered_set<Digest> borders;
  for (const Expr& choice : Find(expr, [](const Expr& x) { return x.op() == Op::kIf; })) {
    const Expr& condition = choice.arg(0);
    if (condition->free.size() == 1 && condition.Uses(variable)) borders.insert(condition.id());
  }
  const int64_t pieces = std::ssize(borders) + 1;
  return pieces >= kFewestPieces && !FillsVector(extent / pieces);
}

Expr Flattened(const Index& variables, std::span<Expr> exprs) {
  if (variables.size() == 1) return variables.front();
  const Expr whole = Variable(Extents(variables).Count());
  Rewriter substitute = Substitution(variables, Unflatten(whole, Extents(variables)));
  for (Expr& expr : exprs) expr = substitute(expr);
  return whole;
}

Expr TakeLong(Index& variables, std::span<Expr> exprs) {
  int first = variables.Rank();
  while (first > 0 && !FillsVector(Extents(variables.From(first)).Count())) --first;
  const Expr taken = Flattened(variables.From(first), exprs);
  variables.resize(first);
  return taken;
}

Index Split(Index variables, std::span<Expr> exprs) {
  for (int i = variables.Rank() - 1; i >= 0; --i) {
    const Expr whole = variables[i];
    const auto is_part = [&](const Expr& x) {
      return x.op() == Op::kRem && x.arg(0).Is(whole) && x.arg(1).IsLiteral() &&
             FillsVector(Size(x.arg(1))) &&
             KnownDivisor(whole->extent) % x.arg(1).Value().AsInt() == 0;
    };
    std::vector<Expr> found;
    for (const Expr& expr : exprs)
      std::ranges::copy(Find(expr, is_part), std::back_inserter(found));
    if (found.empty()) continue;
    const Size length(found.front().arg(1));
    const Index parts = Variables({Size(whole->extent) / length, length});
    Rewriter substitute = Substitution({whole}, {parts[0] * length + parts[1]});
    for (Expr& expr : exprs) expr = substitute(expr);
    variables = variables.Spliced(i, 1, parts);
  }
  return variables;
}

Index Merged(const Index& variables, std::span<Expr> exprs, const passes::Layouts& layouts) {
  Index merged;
  for (const Expr& variable : variables) {
    if (variable.IsLiteral()) continue;
    if (!merged.empty()) {
      const Index pair = {merged.back(), variable};
      std::vector<Expr> trial(exprs.begin(), exprs.end());
      const Expr whole = Flattened(pair, trial);
      if (Divisions(trial, {whole}, layouts) <= Divisions(exprs, pair, layouts)) {
        std::ranges::copy(trial, exprs.begin());
        merged.back() = whole;
        continue;
      }
    }
    merged.push_back(variable);
  }
  return merged;
}

Expr ContiguousVariable(const Expr& expr, const Index& variables, const passes::Layouts& layouts) {
  const std::vector<Expr> loads = Loads(expr);
  if (loads.empty()) return {};
  const Expr offset =
      layouts.Offset(std::ranges::max(loads, {}, [](const Expr& x) { return x->free.size(); }));
  const auto found = std::ranges::find_if(
      variables, [&](const Expr& variable) { return passes::IsContiguous(offset, variable); });
  return found != variables.end() ? *found : Expr();
}

}  // namespace radeonml::codegen::cpu
