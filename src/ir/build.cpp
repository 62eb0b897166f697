#include "ir/build.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "base/error.h"
#include "ir/polynomial.h"
#include "ir/tensor.h"

namespace radeonml::ir {
namespace {

/// A reduction this short is unrolled, so that a pooling window can fuse with its producer.
constexpr int64_t kLongestUnrolled = 8;

std::pair<Expr, Expr> InCommonType(const Operand& a, const Operand& b) {
  const auto adapts = [](DType dtype) {
    return dtype == DType::kIndex || dtype == DType::kUndefined;
  };
  if (!adapts(a.dtype()) && !adapts(b.dtype()) && a.dtype() != b.dtype()) {
    Fail(Status::kInternal, "internal error: operands of {} and {}", a.dtype(), b.dtype());
  }
  const DType dtype = !adapts(a.dtype()) || a.dtype() == b.dtype() ? a.dtype() : b.dtype();
  Expect(!adapts(dtype) || (a.dtype() == DType::kIndex && b.dtype() == DType::kIndex),
         "a fraction to stand beside a typed operand");
  return {a.As(dtype), b.As(dtype)};
}

bool IsNumber(const Expr& x, int64_t number) {
  return x.IsLiteral() && x.Value() == Convert(Scalar::FromInt(number), DType::kInt64, x.dtype());
}

Expr Logical(Op op, const Expr& a, const Expr& b) {
  const int neutral = op == Op::kAnd ? 1 : 0;
  if (a.IsLiteral()) return IsNumber(a, neutral) ? b : a;
  if (b.IsLiteral()) return IsNumber(b, neutral) ? a : b;
  return a.Is(b) ? a : Expr({.op = op, .dtype = DType::kBool, .args = {a, b}});
}

Expr Choice(Op op, const Expr& condition, const Operand& if_true, const Operand& if_false) {
  Expect(condition.dtype() == DType::kBool, "a condition to be a bool");
  const auto [a, b] = InCommonType(if_true, if_false);
  if (condition.IsLiteral()) return condition.Value().bits != 0 ? a : b;
  if (a.Is(b)) return a;
  const bool needs_guard = a->reads || b->reads;
  return Expr(
      {.op = needs_guard ? op : Op::kSelect, .dtype = a.dtype(), .args = {condition, a, b}});
}

std::vector<Expr> OnlyVariables(const Index& index) {
  std::vector<Expr> variables = index;
  std::erase_if(variables, [](const Expr& x) { return x.IsLiteral(); });
  return variables;
}

}  // namespace

DType Operand::dtype() const {
  if (const auto* expr = std::get_if<Expr>(&value_)) return expr->dtype();
  return std::holds_alternative<int64_t>(value_) ? DType::kIndex : DType::kUndefined;
}

Expr Operand::As(DType dtype) const {
  if (const auto* expr = std::get_if<Expr>(&value_)) {
    return Narrow(*expr, dtype);
  }
  const auto* whole = std::get_if<int64_t>(&value_);
  const Scalar value =
      whole ? Scalar::FromInt(*whole) : Scalar::FromFloat(std::get<double>(value_));
  return Literal(dtype,
                 Convert(value, whole ? DType::kInt64 : DType::kFloat64, ComputeType(dtype)));
}

Expr Literal(DType dtype, Scalar value) { return Expr({.dtype = dtype, .hint = value}); }
Expr IndexLiteral(int64_t value) { return Literal(DType::kIndex, Scalar::FromInt(value)); }
Expr Bool(bool value) { return Literal(DType::kBool, Scalar::FromInt(value ? 1 : 0)); }

Expr Variable(const Size& extent) {
  if (extent <= 1) return IndexLiteral(0);
  return Expr({.op = Op::kVariable,
               .dtype = DType::kIndex,
               .serial = NextSerial(),
               .extent = extent.expr()});
}

Index Variables(const Shape& extents) {
  Index variables;
  for (const Size& extent : extents) variables.push_back(Variable(extent));
  return variables;
}

Expr Placeholder(DType dtype) {
  Expect(dtype != DType::kIndex, "a placeholder for a value, not for an index");
  return Expr({.op = Op::kVariable, .dtype = dtype, .serial = NextSerial()});
}

Shape Extents(const Index& variables) {
  Shape extents;
  for (const Expr& x : variables) extents.push_back(x.IsLiteral() ? Size(1) : Size(x->extent));
  return extents;
}

Expr Unary(Op op, const Expr& x) {
  if (x.dtype() == DType::kIndex) {
    Expect(op == Op::kNeg || op == Op::kAbs, "an operation that applies to indices");
    return op == Op::kNeg ? 0 - x : Max(x, 0 - x);
  }
  if (op == Op::kNot && x.op() == Op::kNot) return x.arg(0);
  if (!IsFloat(x.dtype())) {
    if (op == Op::kIsNan) return Bool(false);
    if (op == Op::kFloor || op == Op::kCeil || op == Op::kRound) return x;
    if (op == Op::kAbs && !IsSigned(x.dtype())) return x;
    Expect(op == Op::kNeg || op == Op::kNot || op == Op::kAbs, "a float for a function of floats");
  }
  return Expr({.op = op, .dtype = op == Op::kIsNan ? DType::kBool : x.dtype(), .args = {x}});
}

Expr Binary(Op op, const Operand& a, const Operand& b) {
  const auto [x, y] = InCommonType(a, b);
  if (x.dtype() == DType::kIndex) return IndexBinary(op, x, y);
  if (x.dtype() == DType::kBool) {
    if (op == Op::kAnd || op == Op::kMin) return Logical(Op::kAnd, x, y);
    if (op == Op::kOr || op == Op::kMax) return Logical(Op::kOr, x, y);
    Expect(op == Op::kXor || op == Op::kEqual, "an operation that applies to bools");
  }
  if ((op == Op::kMul || op == Op::kDiv || op == Op::kPow) && IsNumber(y, 1)) return x;
  if (op == Op::kMul && IsNumber(x, 1)) return y;
  if (op == Op::kPow && IsNumber(y, 2)) return x * x;
  return Expr({.op = op, .dtype = IsComparison(op) ? DType::kBool : x.dtype(), .args = {x, y}});
}

Expr Cast(const Expr& x, DType to) {
  if (x.dtype() == to) return x;
  Expect(to != DType::kIndex, "data to become an index through ToIndex");
  if (x.op() == Op::kDot && to == ComputeType(x.dtype())) {
    // The accumulators already have that type, and a Dot must remain the whole body of its map.
    ExprNode wide = *x;
    wide.dtype = to;
    return Expr(std::move(wide));
  }
  return Expr({.op = Op::kCast, .dtype = to, .args = {x}});
}

Expr Narrow(const Expr& x, DType to) {
  if (x.dtype() == to || ComputeType(to) == to) return Cast(x, to);
  return Expr({.op = Op::kConvert, .dtype = to, .args = {Cast(x, ComputeType(to))}});
}

Expr Bitcast(const Expr& x, DType to) {
  Expect(BitWidth(x.dtype()) == BitWidth(to), "a bitcast between types of one width");
  return x.dtype() == to ? x : Expr({.op = Op::kBitcast, .dtype = to, .args = {x}});
}

Expr Select(const Expr& condition, const Operand& if_true, const Operand& if_false) {
  return Choice(Op::kSelect, condition, if_true, if_false);
}

Expr If(const Expr& condition, const Operand& if_true, const Operand& if_false) {
  return Choice(Op::kIf, condition, if_true, if_false);
}

Expr ToIndex(const Expr& value, const Size& extent, Origin checked_by) {
  // 32 bits are enough where every value that they cannot hold is out of range anyway.
  const bool is_narrow = IsFloat(value.dtype())
                             ? extent < std::numeric_limits<int32_t>::max()
                             : BitWidth(value.dtype()) < 32 || value.dtype() == DType::kInt32;
  const Expr whole = Cast(value, is_narrow ? DType::kInt32 : DType::kInt64);
  if (whole.IsUniform()) {
    const Size position(whole);
    if (position >= 0 && position < extent) return position.expr();
  }
  if (checked_by == kNoOrigin && extent <= 1) return IndexLiteral(0);
  return Expr({.op = Op::kToIndex,
               .dtype = DType::kIndex,
               .args = {whole, extent.expr()},
               .checked_by = checked_by});
}

Expr Flatten(const Index& at, const Shape& shape) {
  Expect(at.size() == shape.size(), "an index for each axis");
  Expr position = IndexLiteral(0);
  Size stride = 1;
  for (int axis = shape.Rank() - 1; axis >= 0; --axis) {
    position = position + at[axis] * stride;
    stride = stride * shape[axis];
  }
  return Recombined(position);
}

Index Unflatten(const Expr& position, const Shape& shape) {
  Index at(shape.size(), IndexLiteral(0));
  const auto is_long = [](const Size& size) { return size > 1; };
  const auto first = static_cast<int>(std::ranges::find_if(shape, is_long) - shape.begin());
  Expr rest = position;
  for (int axis = shape.Rank() - 1; axis >= first; --axis) {
    if (!is_long(shape[axis])) continue;
    at[axis] = axis == first ? rest : rest % shape[axis];
    rest = rest / shape[axis];
  }
  return at;
}

Expr Reduce(Op combiner, const Shape& domain, const IndexFunction& body) {
  const Size count = domain.Count();
  if (count == 1 || (!domain.symbolic() && count > 0 && count <= kLongestUnrolled)) {
    Expr result = body(Unflatten(IndexLiteral(0), domain));
    for (int64_t i = 1; i < count; ++i) {
      result = Binary(combiner, result, body(Unflatten(IndexLiteral(i), domain)));
    }
    return result;
  }
  const Index variables = Variables(domain);
  const Expr value = body(variables);
  Expect(value.dtype() != DType::kIndex, "a reduction of values, not of indices");
  if (count == 0) return Literal(value.dtype(), Identity(combiner, value.dtype()));
  return Expr({.op = Op::kReduce,
               .dtype = value.dtype(),
               .args = {value},
               .combiner = combiner,
               .bound = OnlyVariables(variables)});
}

Expr Dot(const Shape& depth, const IndexFunction& left, const IndexFunction& right) {
  const Index variables = Variables(depth);
  const auto [a, b] = InCommonType(left(variables), right(variables));
  if (depth.Count() <= 1) return depth.Count() == 0 ? Literal(a.dtype(), 0) : a * b;
  return Expr(
      {.op = Op::kDot, .dtype = a.dtype(), .args = {a, b}, .bound = OnlyVariables(variables)});
}

Expr Fold(const Expr& first, const Operand& count, const Size& limit,
          const std::function<Expr(const Expr& state, const Expr& i)>& step) {
  if (limit == 0) return first;
  const Expr state = Placeholder(first.dtype());
  const Expr i = Variable(Max(limit, 2));
  const Expr next = step(state, i);
  Expect(next.dtype() == first.dtype(), "a step to keep the type of its state");
  return Expr({.op = Op::kFold,
               .dtype = first.dtype(),
               .args = {first, count.As(DType::kIndex), next},
               .bound = {state, i}});
}

Expr WithArgs(const Expr& original, std::vector<Expr> args) {
  const Op op = original.op();
  switch (op) {
    case Op::kLoad: return Tensor(original->tensor)[Index(args.begin(), args.end())];
    case Op::kToIndex: return ToIndex(args[0], Size(args[1]), original->checked_by);
    case Op::kSelect:
    case Op::kIf: return Choice(op, args[0], args[1], args[2]);
    case Op::kSum: {
      Polynomial sum{.constant = original->coefficients.back()};
      for (size_t i = 0; i < args.size(); ++i) {
        const Polynomial term = Polynomial::Of(args[i] * original->coefficients[i]);
        sum.terms.insert(sum.terms.end(), term.terms.begin(), term.terms.end());
        sum.terms.push_back({term.constant});
      }
      return Recombined(sum.ToExpr());
    }
    case Op::kProduct: {
      Expr product = args.front();
      for (size_t i = 1; i < args.size(); ++i) product = product * args[i];
      return product;
    }
    default: break;
  }
  if (IsBinary(op)) return Binary(op, args[0], args[1]);
  if (op == Op::kNot) return !args[0];
  ExprNode node = *original;
  node.args = std::move(args);
  return Expr(std::move(node));
}

}  // namespace radeonml::ir
