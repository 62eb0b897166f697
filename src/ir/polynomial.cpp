#include "ir/polynomial.h"

#include <algorithm>
#include <numeric>
#include <optional>

#include "base/dims.h"
#include "base/error.h"
#include "ir/build.h"

namespace radeonml::ir {
namespace {

Expr Plain(Op op, const Expr& a, const Expr& b) {
  return Expr({.op = op, .dtype = IsComparison(op) ? DType::kBool : DType::kIndex, .args = {a, b}});
}

bool FactorsPrecede(const Term& a, const Term& b) {
  return std::ranges::lexicographical_compare(a.factors, b.factors, Precedes);
}

bool SameFactors(const Term& a, const Term& b) {
  return std::ranges::equal(a.factors, b.factors, &Expr::Is);
}

void AddScaled(Polynomial& sum, const Polynomial& addend, int64_t scale) {
  sum.constant = CheckedAdd(sum.constant, CheckedMul(addend.constant, scale));
  for (const Term& term : addend.terms) {
    sum.terms.push_back({CheckedMul(term.coefficient, scale), term.factors});
  }
}

Expr Combination(const Expr& a, const Expr& b, int64_t scale_of_b) {
  Polynomial sum = Polynomial::Of(a);
  AddScaled(sum, Polynomial::Of(b), scale_of_b);
  return sum.ToExpr();
}

int64_t CommonDivisor(const std::vector<Term>& terms) {
  int64_t divisor = 0;
  for (const Term& term : terms) divisor = std::gcd(divisor, term.coefficient);
  return divisor;
}

/// Divides each coefficient exactly, and the constant rounding down.
Polynomial Divided(Polynomial polynomial, int64_t divisor) {
  for (Term& term : polynomial.terms) term.coefficient /= divisor;
  polynomial.constant = FloorDiv(polynomial.constant, divisor);
  return polynomial;
}

/// The terms to multiply out. A uniform index stays one term, so that it can cancel later.
std::vector<Term> Multiplicand(const Expr& index) {
  Polynomial polynomial = Polynomial::Of(index);
  if (index.IsUniform() && polynomial.terms.size() + (polynomial.constant != 0 ? 1 : 0) > 1) {
    const int64_t divisor = KnownDivisor(index);
    return {{divisor, {Divided(polynomial, divisor).ToExpr()}}};
  }
  if (polynomial.constant != 0) polynomial.terms.push_back({polynomial.constant, {}});
  return polynomial.terms;
}

Expr Product(const Expr& a, const Expr& b) {
  Polynomial product;
  const std::vector<Term> right_terms = Multiplicand(b);
  for (const Term& left : Multiplicand(a)) {
    for (const Term& right : right_terms) {
      Term& term =
          product.terms.emplace_back(Term{CheckedMul(left.coefficient, right.coefficient)});
      std::ranges::merge(left.factors, right.factors, std::back_inserter(term.factors), Precedes);
    }
  }
  return product.ToExpr();
}

std::optional<Term> ExactQuotient(Term dividend, const Term& divisor) {
  if (dividend.coefficient % divisor.coefficient != 0) return std::nullopt;
  dividend.coefficient /= divisor.coefficient;
  for (const Expr& factor : divisor.factors) {
    const auto match = std::ranges::find(dividend.factors, factor.id(), &Expr::id);
    if (match == dividend.factors.end()) return std::nullopt;
    dividend.factors.erase(match);
  }
  return dividend;
}

/// A lower bound in terms of symbolic sizes, which proves what ranges cannot: that `i < N`.
std::optional<Expr> SymbolicLow(const Expr& index) {
  const Polynomial polynomial = Polynomial::Of(index);
  Expr low = IndexLiteral(polynomial.constant);
  for (const Term& term : polynomial.terms) {
    Term scale{term.coefficient};
    std::vector<Expr> varying;
    for (const Expr& factor : term.factors) {
      (factor.IsUniform() ? scale.factors : varying).push_back(factor);
    }
    const Expr step = scale.ToExpr();
    if (varying.empty()) {
      low = low + step;
      continue;
    }
    if (term.ToExpr()->range.low >= 0) continue;
    if (varying.size() > 1 || step->range.high > 0) return std::nullopt;
    const Expr& atom = varying.front();
    if (atom.op() != Op::kVariable && atom.op() != Op::kRem && atom.op() != Op::kToIndex) {
      return std::nullopt;
    }
    const Expr& extent = atom.op() == Op::kVariable ? atom->extent : atom.arg(1);
    low = low + step * extent - step;
  }
  return low;
}

bool IsNonNegative(const Expr& index) {
  if (index->range.low >= 0) return true;
  // The hints only save time: where they allow a negative value, no proof could succeed.
  if (index.IsUniform() || index->actual.low < 0) return false;
  const std::optional<Expr> low = SymbolicLow(index);
  return low && (*low)->range.low >= 0;
}

bool IsBelow(const Expr& index, const Expr& limit) {
  return IsNonNegative(index) && IsNonNegative(limit - index - 1);
}

Expr CompareWithZero(Op op, const Expr& index) {
  const Polynomial polynomial = Polynomial::Of(index);
  const int64_t divisor = std::max<int64_t>(CommonDivisor(polynomial.terms), 1);
  const Expr reduced = Divided(polynomial, divisor).ToExpr();
  if (IsNonNegative(-reduced - 1)) return Bool(false);
  if (op == Op::kLessEqual && IsNonNegative(reduced)) return Bool(true);
  if (op == Op::kEqual && (polynomial.constant % divisor != 0 || reduced->range.low > 0)) {
    return Bool(false);
  }
  return Plain(op, IndexLiteral(0), reduced);
}

struct Division {
  Expr quotient;
  Expr remainder;
};

Division Divide(const Expr& dividend, const Expr& divisor);

/// (4q + r) / 8 is q / 2 if r < 4. This keeps neighbouring elements neighbours through a reshape.
std::optional<Division> DivideByPart(const Polynomial& dividend, int64_t divisor) {
  for (const Term& candidate : dividend.terms) {
    const int64_t part = std::gcd(candidate.coefficient, divisor);
    if (part == 1) continue;
    Polynomial high{.constant = FloorDiv(dividend.constant, part) * part};
    Polynomial low{.constant = dividend.constant - high.constant};
    for (const Term& term : dividend.terms) {
      (term.coefficient % part == 0 ? high : low).terms.push_back(term);
    }
    if (!IsBelow(low.ToExpr(), IndexLiteral(part))) continue;
    const Division outer = Divide(Divided(high, part).ToExpr(), IndexLiteral(divisor / part));
    return Division{outer.quotient, outer.remainder * part + low.ToExpr()};
  }
  return std::nullopt;
}

/// Divides what is left once the multiples of the divisor have been taken out.
Division DivideRest(const Expr& rest, const Expr& divisor) {
  if (IsBelow(rest, divisor)) return {IndexLiteral(0), rest};
  if (divisor.IsLiteral()) {
    if (auto division = DivideByPart(Polynomial::Of(rest), divisor.Value().AsInt())) {
      return *division;
    }
  }
  const bool nested = rest.op() == Op::kDiv && rest.arg(1).IsUniform();
  return {
      nested ? Divide(rest.arg(0), rest.arg(1) * divisor).quotient : Plain(Op::kDiv, rest, divisor),
      Plain(Op::kRem, rest, divisor)};
}

Division Divide(const Expr& dividend, const Expr& divisor) {
  if (!divisor.IsUniform()) {
    return {Plain(Op::kDiv, dividend, divisor), Plain(Op::kRem, dividend, divisor)};
  }
  if (const Size size(divisor); size <= 0) {
    Expect(size == 0, "an index to be divided by a positive size");
    return {IndexLiteral(0), IndexLiteral(0)};
  }
  if (dividend.Is(divisor)) return {IndexLiteral(1), IndexLiteral(0)};

  const Term unit = Multiplicand(divisor).front();
  const Polynomial whole = Polynomial::Of(dividend);
  Polynomial multiples;
  Polynomial rest{.constant = whole.constant};
  if (divisor.IsLiteral()) {
    multiples.constant = FloorDiv(whole.constant, unit.coefficient);
    rest.constant -= multiples.constant * unit.coefficient;
  }
  for (const Term& term : whole.terms) {
    const std::optional<Term> quotient = ExactQuotient(term, unit);
    (quotient ? multiples : rest).terms.push_back(quotient.value_or(term));
  }
  const Division division = DivideRest(rest.ToExpr(), divisor);
  return {multiples.ToExpr() + division.quotient, division.remainder};
}

}  // namespace

Expr Term::ToExpr() const { return Polynomial{.terms = {*this}}.ToExpr(); }

Polynomial Polynomial::Of(const Expr& index) {
  const auto factors = [](const Expr& x) {
    return x.op() == Op::kProduct ? x->args : std::vector{x};
  };
  if (index.IsLiteral()) return {.constant = index.Value().AsInt()};
  if (index.op() != Op::kSum) return {.terms = {{1, factors(index)}}};
  Polynomial polynomial{.constant = index->coefficients.back()};
  for (size_t i = 0; i < index->args.size(); ++i) {
    polynomial.terms.push_back({index->coefficients[i], factors(index.arg(i))});
  }
  return polynomial;
}

Expr Polynomial::ToExpr() const {
  Polynomial flat{.constant = constant};
  for (const Term& term : terms) {
    if (term.factors.empty()) {
      flat.constant = CheckedAdd(flat.constant, term.coefficient);
    } else if (term.factors.size() == 1 && term.factors.front().op() == Op::kSum) {
      AddScaled(flat, Of(term.factors.front()), term.coefficient);
    } else {
      flat.terms.push_back(term);
    }
  }
  std::ranges::sort(flat.terms, FactorsPrecede);

  ExprNode sum{.op = Op::kSum, .dtype = DType::kIndex};
  for (auto term = flat.terms.begin(); term != flat.terms.end();) {
    const Term& first = *term;
    int64_t coefficient = 0;
    for (; term != flat.terms.end() && SameFactors(*term, first); ++term) {
      coefficient = CheckedAdd(coefficient, term->coefficient);
    }
    if (coefficient == 0) continue;
    sum.coefficients.push_back(coefficient);
    sum.args.push_back(
        first.factors.size() == 1
            ? first.factors.front()
            : Expr({.op = Op::kProduct, .dtype = DType::kIndex, .args = first.factors}));
  }
  if (sum.args.size() == 1 && sum.coefficients.front() == 1 && flat.constant == 0) {
    return sum.args.front();
  }
  sum.coefficients.push_back(flat.constant);
  return Expr(std::move(sum));
}

Expr IndexBinary(Op op, const Expr& a, const Expr& b) {
  if (a.IsLiteral() && b.IsLiteral() && op > Op::kMul) return Plain(op, a, b);
  switch (op) {
    case Op::kAdd: return Combination(a, b, 1);
    case Op::kSub: return Combination(a, b, -1);
    case Op::kMul: return Product(a, b);
    case Op::kDiv: return Divide(a, b).quotient;
    case Op::kRem: return Divide(a, b).remainder;
    case Op::kMin:
    case Op::kMax:
      if (IsNonNegative(b - a)) return op == Op::kMin ? a : b;
      if (IsNonNegative(a - b)) return op == Op::kMin ? b : a;
      return Plain(op, a, b);
    case Op::kEqual:
    case Op::kLessEqual: return CompareWithZero(op, b - a);
    case Op::kLess: return CompareWithZero(Op::kLessEqual, b - a - 1);
    default: Fail(Status::kInternal, "internal error: the IR has no {} of indices", Name(op));
  }
}

Expr Recombined(const Expr& index) {
  const Polynomial polynomial = Polynomial::Of(index);
  const auto is_present = [&](const Term& wanted) {
    return std::ranges::any_of(polynomial.terms, [&](const Term& term) {
      return term.coefficient == wanted.coefficient && SameFactors(term, wanted);
    });
  };
  for (const Term& term : polynomial.terms) {
    for (const Expr& factor : term.factors) {
      if (factor.op() != Op::kRem || factor.IsUniform() || !factor.arg(1).IsUniform()) continue;
      const Expr scale = ExactQuotient(term, {1, {factor}})->ToExpr();
      const Expr partner = factor.arg(0) / factor.arg(1) * factor.arg(1) * scale;
      if (std::ranges::all_of(Polynomial::Of(partner).terms, is_present) && !partner.IsLiteral()) {
        return Recombined(index - term.ToExpr() - partner + factor.arg(0) * scale);
      }
    }
  }
  return index;
}

int64_t KnownDivisor(const Expr& index) {
  const Polynomial polynomial = Polynomial::Of(index);
  return std::gcd(CommonDivisor(polynomial.terms), polynomial.constant);
}

}  // namespace radeonml::ir
