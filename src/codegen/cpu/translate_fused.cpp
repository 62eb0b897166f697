// The common chains of operations that take one pass over a block. Each rounds as its parts would.

#include <cmath>
#include <limits>
#include <utility>

#include "codegen/cpu/translator.h"

namespace radeonml::codegen::cpu {

using namespace code;
using Form = Function::Form;
using ir::Expr;

namespace {

/// Whether `expr` is the first of the operations, its first operand the second, and so on.
bool IsChain(Expr expr, std::initializer_list<Op> ops) {
  for (const Op op : ops) {
    if (expr.op() != op) return false;
    expr = Expr(expr.arg(0));
  }
  return true;
}

}  // namespace

ValueId Translator::Fused(const Expr& expr) {
  const DType dtype = expr.dtype();
  const auto fuse = [&](Form form, auto... operands) {
    return assembler_.Compute(FunctionOf(form, dtype), {(*this)(operands)...}, sizeof(float));
  };
  if (IsByte(dtype) && IsChain(expr, {Op::kCast, Op::kAdd, Op::kRound, Op::kDiv}) &&
      expr.arg(0).dtype() == DType::kFloat32) {
    const Expr& quotient = expr.arg(0).arg(0).arg(0);
    const auto bound = [&](Op combiner) {
      return Cast(ir::Literal(dtype, Identity(combiner, dtype)), DType::kFloat32);
    };
    return fuse(Form::kQuantize, quotient.arg(0), quotient.arg(1), expr.arg(0).arg(1),
                bound(Op::kMax), bound(Op::kMin));
  }
  if (dtype != DType::kFloat32) return kNone;
  if (IsChain(expr, {Op::kMul, Op::kCast, Op::kSub}) &&
      expr.arg(0).arg(0).dtype() == DType::kInt32) {
    const Expr& steps = expr.arg(0).arg(0);
    return fuse(Form::kDequantize, steps.arg(0), steps.arg(1), expr.arg(1));
  }
  const Expr one = ir::Literal(dtype, 1);
  if (expr.op() == Op::kDiv && expr.arg(0).Is(one) && expr.arg(1).op() == Op::kAdd &&
      expr.arg(1).arg(0).Is(one) && IsChain(expr.arg(1).arg(1), {Op::kExp, Op::kNeg})) {
    return fuse(Form::kSigmoid, expr.arg(1).arg(1).arg(0).arg(0));
  }
  return ClampedSum(expr);
}

/// The usual epilogue: a bias, perhaps a residual, and perhaps a ReLU or a Clip.
ValueId Translator::ClampedSum(const Expr& expr) {
  Expr sum = expr;
  const auto take_bound = [&](Op op, double otherwise) {
    if (sum.op() != op || !sum.arg(1).IsLiteral() || std::isnan(sum.arg(1).Value().AsFloat())) {
      return ir::Literal(DType::kFloat32, otherwise);
    }
    return std::exchange(sum, Expr(sum.arg(0))).arg(1);
  };
  const Expr high = take_bound(Op::kMin, std::numeric_limits<double>::infinity());
  const Expr low = take_bound(Op::kMax, -std::numeric_limits<double>::infinity());
  // A part that varies less than the whole is better hoisted.
  const auto is_part = [&](const Expr& x) {
    return x.op() == Op::kAdd && VariesOf(x) == VariesOf(expr);
  };
  if (!is_part(sum)) return kNone;
  const size_t inner = is_part(sum.arg(0)) ? 0 : 1;
  if (is_part(sum.arg(inner))) {
    const Expr& first = sum.arg(inner);
    return assembler_.Compute(FunctionOf(Form::kAddAddClamp, DType::kFloat32),
                              {(*this)(first.arg(0)), (*this)(first.arg(1)),
                               (*this)(sum.arg(1 - inner)), (*this)(low), (*this)(high)},
                              4);
  }
  if (sum.Is(expr)) return kNone;
  return assembler_.Compute(FunctionOf(Form::kAddClamp, DType::kFloat32),
                            {(*this)(sum.arg(0)), (*this)(sum.arg(1)), (*this)(low), (*this)(high)},
                            4);
}

}  // namespace radeonml::codegen::cpu
