#include "ir/bounds.h"

#include <algorithm>
#include <cmath>

namespace radeonml::ir {
namespace {

Expr Number(double value) { return Literal(DType::kFloat64, value); }

}  // namespace

Expr Bounds::Bound(const Expr& index, bool is_upper) {
  if (index.IsUniform()) return Cast(index, DType::kFloat64);
  // A bound this small owes nothing to the greatest value that a symbolic size could have.
  constexpr double kLargestStatic = 1U << 31U;
  const double always = is_upper ? index->range.high : index->range.low;
  if (std::fabs(always) <= kLargestStatic) return Number(always);
  std::unordered_map<Digest, Expr>& known = known_[is_upper ? 1 : 0];
  if (const auto found = known.find(index.id()); found != known.end()) return found->second;
  const Expr bound = Compute(index, is_upper);
  return known[index.id()] = bound;
}

Expr Bounds::Compute(const Expr& index, bool is_upper) {
  const auto of = [&](size_t position) { return Bound(index.arg(position), is_upper); };
  const Op outermost = is_upper ? Op::kMax : Op::kMin;
  switch (index.op()) {
    // These three are never negative, so only their upper bounds get here.
    case Op::kVariable: return Upper(index->extent) - 1;
    case Op::kToIndex: return Max(of(1) - 1, 0);
    case Op::kRem: return Max(index.arg(0)->range.low < 0 ? of(1) - 1 : Min(of(0), of(1) - 1), 0);
    case Op::kSum: {
      Expr sum;
      for (size_t i = 0; i < index->args.size(); ++i) {
        const int64_t coefficient = index->coefficients[i];
        const Expr term = Bound(index.arg(i), is_upper == (coefficient > 0)) * coefficient;
        sum = i == 0 ? term : sum + term;
      }
      return index->coefficients.back() == 0 ? sum : sum + index->coefficients.back();
    }
    case Op::kProduct: return OfProduct(index, is_upper);
    case Op::kDiv:
      return Unary(Op::kFloor, Binary(outermost, of(0), 0) / Max(Lower(index.arg(1)), 1));
    case Op::kMin:
    case Op::kMax: return Binary(index.op(), of(0), of(1));
    default: return Binary(outermost, of(1), of(2));  // kSelect and kIf.
  }
}

Expr Bounds::OfProduct(const Expr& product, bool is_upper) {
  const auto is_unsigned = [](const Expr& factor) { return factor->range.low >= 0; };
  if (std::ranges::all_of(product->args, is_unsigned)) {
    Expr bound = Number(1);
    for (const Expr& factor : product->args) bound = bound * Bound(factor, is_upper);
    return bound;
  }
  Expr magnitude = Number(1);
  for (const Expr& factor : product->args)
    magnitude = magnitude * Max(Upper(factor), -Lower(factor));
  return is_upper ? magnitude : -magnitude;
}

}  // namespace radeonml::ir
