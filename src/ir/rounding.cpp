#include "ir/rounding.h"

#include <optional>

#include "ir/build.h"
#include "ir/traverse.h"

namespace radeonml::ir {
namespace {

bool IsWidening(const Expr& x, DType narrow) {
  return x.op() == Op::kCast && x.arg(0).dtype() == narrow && x.dtype() == ComputeType(narrow);
}

/// Whether `x` returns one of its float operands, perhaps negated. Rounding the operands then
/// equals rounding the result.
bool CommutesWithRounding(const Expr& x, DType narrow) {
  switch (x.op()) {
    case Op::kNeg:
    case Op::kAbs:
    case Op::kMin:
    case Op::kMax:
    case Op::kSelect:
    case Op::kIf: return true;
    case Op::kConvert: return x.dtype() == narrow;
    default: return IsWidening(x, narrow);
  }
}

bool IsExact(const Expr& value) {
  const DType narrow = value.dtype();
  bool is_exact = true;
  Visit(value, [&](const Expr& x) {
    if (!is_exact || x.dtype() == DType::kBool) return false;
    if (x.IsLiteral()) {
      is_exact = Convert(x.Value(), ComputeType(narrow), narrow) == x.Value();
      return false;
    }
    if (CommutesWithRounding(x, narrow)) return true;
    is_exact = x.dtype() == narrow &&
               (x.op() == Op::kLoad || x.op() == Op::kCast || x.op() == Op::kBitcast);
    return false;
  });
  return is_exact;
}

}  // namespace

Expr Rounded(const Expr& value) {
  const DType dtype = value.dtype();
  if (ComputeType(dtype) == dtype || IsExact(value)) return value;
  return Cast(Widen(value), dtype);
}

Expr WithoutFinalRounding(const Expr& value) {
  const DType narrow = value.dtype();
  if (ComputeType(narrow) == narrow) return value;
  return Rewriter([&](const Expr& x, Rewriter& rewrite) -> std::optional<Expr> {
    if (x.op() == Op::kCast && x.dtype() == narrow && IsWidening(x.arg(0), narrow)) {
      return rewrite(x.arg(0).arg(0));
    }
    if (x.dtype() != DType::kBool && CommutesWithRounding(x, narrow)) return std::nullopt;
    return x;
  })(value);
}

}  // namespace radeonml::ir
