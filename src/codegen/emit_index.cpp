// Index arithmetic.

#include <fmt/ranges.h>

#include <algorithm>

#include "codegen/emitter.h"
#include "codegen/spelling.h"
#include "ir/polynomial.h"

namespace radeonml::codegen {

using ir::Expr;

std::string Emitter::Sum(const Expr& sum) {
  // The host multiplies the symbolic dimensions together, so each varying term has one coefficient.
  struct Term {
    std::vector<Expr> varying;
    Expr coefficient;
  };
  const ir::Polynomial polynomial = ir::Polynomial::Of(sum);
  std::vector<Term> terms;
  Expr rest = ir::IndexLiteral(0);
  for (ir::Term term : polynomial.terms) {
    const auto tail = std::ranges::stable_partition(term.factors, &Expr::IsUniform);
    const std::vector<Expr> varying(tail.begin(), tail.end());
    term.factors.erase(tail.begin(), tail.end());
    const auto same = std::ranges::find_if(terms, [&](const Term& other) {
      return std::ranges::equal(other.varying, varying, &Expr::Is);
    });
    if (varying.empty()) {
      rest = rest + term.ToExpr();
    } else if (same != terms.end()) {
      same->coefficient = same->coefficient + term.ToExpr();
    } else {
      terms.push_back({varying, term.ToExpr()});
    }
  }
  // Elements and taps often differ in the constant alone, and then share all else.
  if (polynomial.constant != 0) rest = ir::IndexLiteral(polynomial.constant);
  if (!rest.Is(ir::IndexLiteral(0))) {
    const std::string varying = Operand(sum - rest);
    return Let(DType::kIndex, fmt::format("{} + {}", varying, Operand(rest)));
  }

  std::vector<std::string> products;
  for (const Term& term : terms) {
    Operands factors;
    Expr product = term.coefficient;
    for (const Expr& factor : term.varying) {
      factors.push_back(Operand(factor));
      product = product * factor;
    }
    context_.arguments.NoteIndex(product);
    if (!term.coefficient.Is(ir::IndexLiteral(1))) factors.push_back(Operand(term.coefficient));
    products.push_back(fmt::to_string(fmt::join(factors, " * ")));
  }
  return Let(DType::kIndex, fmt::to_string(fmt::join(products, " + ")));
}

std::string Emitter::Division(const Expr& expr) {
  const Expr& dividend = expr.arg(0);
  const Expr& divisor = expr.arg(1);
  const std::string a = Operand(dividend);
  if (expr.op() == Op::kRem) {
    const std::string quotient = Operand(dividend / divisor);
    return Let(DType::kIndex, fmt::format("{} - {} * {}", a, quotient, Operand(divisor)));
  }
  const std::string_view bits = UnsignedIndex();
  const auto divided = [&](const std::string& x) {
    if (divisor.IsUniform() && !divisor.IsLiteral() && !context_.arguments.wide()) {
      return fmt::format("quotient_i32({}, {})", x, context_.arguments.Reciprocal(divisor));
    }
    const std::string b = Operand(divisor);
    return divisor.IsUniform() ? fmt::format("idx({0}({1}) / {0}({2}))", bits, x, b)
                               : fmt::format("idx(div_{0}({0}({1}), {0}({2})))", bits, x, b);
  };
  if (dividend->range.low >= 0) return Let(DType::kIndex, divided(a));
  return Let(DType::kIndex, fmt::format("{} < 0 ? ~{} : {}", a, divided("~" + a), divided(a)));
}

/// `0 <= x && 0 <= n - x` is one unsigned comparison.
std::optional<std::string> Emitter::RangeCheck(const Expr& both) {
  const auto is_bound = [](const Expr& x) {
    return x.op() == Op::kLessEqual && x.arg(1).dtype() == DType::kIndex;
  };
  if (both.op() != Op::kAnd || !std::ranges::all_of(both->args, is_bound)) return std::nullopt;
  const Expr& position = both.arg(0).arg(1);
  const Expr last = position + both.arg(1).arg(1);
  if (!last.IsUniform()) return std::nullopt;
  const std::string operand = Operand(position);
  return Let(DType::kBool, fmt::format("{0}({1}) < {0}({2})", UnsignedIndex(), operand,
                                       Operand(Max(last + 1, 0))));
}

std::string Emitter::ClampedIndex(const Expr& expr) {
  const std::string value = Operand(expr.arg(0));
  const std::string extent = Operand(expr.arg(1));
  const std::string inside = Let(DType::kBool, fmt::format("{0} >= 0 && {0} < {1}", value, extent));
  if (expr->checked_by != ir::kNoOrigin) {
    const std::string word = context_.arguments.FaultWord();
    Line("if (!{}) atomic_min({}, {});", inside, word,
         context_.arguments.OriginNumber(expr->checked_by));
  }
  return Let(DType::kIndex, fmt::format("{0} ? idx({1}) : {1} < 0 ? idx(0) : idx({2} - 1)", inside,
                                        value, extent));
}

}  // namespace radeonml::codegen
