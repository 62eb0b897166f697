#include "ir/size.h"

#include <algorithm>

#include "base/error.h"
#include "ir/build.h"
#include "ir/guards.h"

namespace radeonml::ir {

Size::Size(const Expr& uniform) {
  Expect(uniform.IsUniform(), "a size to be known on the host");
  expr_ = uniform.dtype() == DType::kIndex ? uniform : AsIndex(uniform);
  // The simplifier's work grows with the depth, and a long chain of nodes would have no end to it.
  constexpr int kDeepest = 48;
  if (expr_->depth > kDeepest) *this = Opaque(*this);
}

Size Size::Unspecialised(const Size& position) { return Opaque(position + 2) - 2; }

Expr Size::Literal(int64_t value) { return IndexLiteral(value); }

bool Size::Compare(Op relation, const Expr& a, const Expr& b) {
  const int64_t x = a->hint.AsInt();
  const int64_t y = b->hint.AsInt();
  const bool are_indices = a.dtype() == DType::kIndex && b.dtype() == DType::kIndex;
  const bool is_certain =
      (!a->symbolic && !b->symbolic) || a.Is(b) ||
      (are_indices && (a->range.high < b->range.low || a->range.low > b->range.high ||
                       (relation == Op::kLess && a->range.low == b->range.high)));
  if (!is_certain) Pin(Expr({.op = relation, .dtype = DType::kBool, .args = {a, b}}));
  return relation == Op::kLess ? x < y : x == y;
}

Size Size::OpaqueOf(const Expr& whole) {
  const auto is_below = [&](int64_t limit) { return Compare(Op::kLess, whole, Literal(limit)); };
  const bool is_ordinary =
      is_below(2) ? is_below(0) && !is_below(-kLargestSymbolic) : is_below(kLargestSymbolic + 1);
  if (is_ordinary) return Size(Parameter(DType::kIndex, whole));
  return std::clamp(whole.Value().AsInt(), -2 * kLargestSymbolic, 2 * kLargestSymbolic);
}

// Shape arithmetic is done on integer tensors. Turning it back into index arithmetic lets sizes
// that are equal by construction cancel.
Expr Size::AsIndex(const Expr& uniform) {
  constexpr int kDeepest = 12;
  Expr whole = uniform.dtype() == DType::kIndex ? uniform : Cast(uniform, DType::kInt64);
  if (Compare(Op::kLess, Literal(2 * kLargestSymbolic), whole))
    return Literal(2 * kLargestSymbolic);
  if (Compare(Op::kLess, whole, Literal(-2 * kLargestSymbolic)))
    return Literal(-2 * kLargestSymbolic);
  if (whole.IsLiteral()) return Literal(whole.Value().AsInt());
  if (whole.dtype() == DType::kIndex) return whole;

  Expr same;
  if (IsInteger(uniform.dtype()) && uniform->depth <= kDeepest) {
    const Op op = uniform.op();
    if (op == Op::kCast) {
      same = AsIndex(uniform.arg(0));
    } else if (op == Op::kAdd || op == Op::kSub || op == Op::kMul ||
               (op == Op::kDiv &&
                Compare(Op::kLess, Literal(0), Cast(uniform.arg(1), DType::kInt64)))) {
      same = Binary(op, AsIndex(uniform.arg(0)), AsIndex(uniform.arg(1)));
    }
  }
  return !same.IsNull() && Compare(Op::kEqual, same, whole) ? same : OpaqueOf(whole).expr();
}

Size operator-(const Size& a) { return Size(-a.expr()); }
Size operator+(const Size& a, const Size& b) { return Size(a.expr() + b.expr()); }
Size operator-(const Size& a, const Size& b) { return Size(a.expr() - b.expr()); }
Size operator*(const Size& a, const Size& b) { return Size(a.expr() * b.expr()); }
Size operator/(const Size& a, const Size& b) { return Size(a.expr() / b.expr()); }
Size operator%(const Size& a, const Size& b) { return Size(a.expr() % b.expr()); }
Size CeilDiv(const Size& a, const Size& b) { return (a + b - 1) / b; }
Size Min(const Size& a, const Size& b) { return Size(Min(a.expr(), b.expr())); }
Size Max(const Size& a, const Size& b) { return Size(Max(a.expr(), b.expr())); }

Size BitWidthOf(const Size& size) {
  return Size(Expr(
      {.op = Op::kBitWidth, .dtype = DType::kInt64, .args = {Cast(size.expr(), DType::kInt64)}}));
}

Size Shape::Count() const {
  Size count = 1;
  for (const Size& size : *this) count = count * size;
  return count;
}

Dims Shape::dims() const {
  Dims dims;
  for (const Size& size : *this) dims.push_back(size.value());
  return dims;
}

Dims Shape::hints() const {
  Dims dims;
  for (const Size& size : *this) dims.push_back(size.hint());
  return dims;
}

bool Shape::IsEmpty() const { return std::ranges::find(*this, Size(0)) != end(); }

bool Shape::symbolic() const { return std::ranges::any_of(*this, &Size::symbolic); }

}  // namespace radeonml::ir
