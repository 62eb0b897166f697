// Element-wise arithmetic, logic and comparison.

#include <array>

#include "ops/common.h"
#include "ops/maths.h"
#include "ops/registry.h"
#include "ops/small_floats.h"

namespace radeonml::ops {
namespace {

using Combiner = std::function<Expr(const Expr&, const Expr&)>;

Operator UnaryOperator(Op op) {
  return [op](const Node& node) {
    return Elementwise(node.Input(0), [&](const Expr& x) { return Unary(op, x); });
  };
}

/// Before opset 7, "axis" says where the axes of the second input begin among the first's.
Tensor SecondOperand(const Node& node) {
  const Tensor& b = node.Input(1);
  if (!node.Flag("broadcast") || !node.Has("axis") || b.shape().Count() == 1) return b;
  const int rank = node.Input(0).Rank();
  const int trailing = rank - node.Axis("axis", rank) - b.Rank();
  node.Require(trailing >= 0, "the second input does not fit from axis {} on", node.Int("axis"));
  return Reshaped(b, b.shape().Joined(Shape(trailing, Size(1))));
}

Tensor Pairwise(const Node& node, const Combiner& combine) {
  const Tensor& a = node.Input(0);
  const Tensor b = SecondOperand(node);
  return Map(BroadcastShape(node, std::array{a.shape(), b.shape()}),
             [&](const Index& at) { return combine(Broadcast(a, at), Broadcast(b, at)); });
}

Operator BinaryOperator(const Combiner& combine) {
  return [combine](const Node& node) { return Pairwise(node, combine); };
}

Operator BinaryOperator(Op op) {
  return BinaryOperator([op](const Expr& a, const Expr& b) { return Binary(op, a, b); });
}

Shape JointShape(const Node& node) {
  std::vector<Shape> shapes;
  shapes.reserve(node.InputCount());
  for (int i = 0; i < node.InputCount(); ++i) shapes.push_back(node.Input(i).shape());
  return BroadcastShape(node, shapes);
}

/// By halves, so that thousands of inputs make no deep expression.
Expr Combined(Op op, std::span<const Tensor> inputs, const Index& at) {
  if (inputs.size() == 1) return Broadcast(inputs.front(), at);
  const size_t half = (inputs.size() + 1) / 2;
  return Binary(op, Combined(op, inputs.first(half), at), Combined(op, inputs.subspan(half), at));
}

Operator VariadicOperator(Op op, bool averages = false) {
  return [=](const Node& node) {
    if (node.InputCount() <= 1) return node.Input(0);
    return Map(JointShape(node), [&](const Index& at) {
      return Combined(op, node.Inputs(), at) / (averages ? node.InputCount() : 1);
    });
  };
}

Tensor Mod(const Node& node) {
  return Pairwise(node, [&](const Expr& a, const Expr& b) {
    if (node.Flag("fmod")) return a % b;
    Expr remainder = FlooredRemainder(a, b);
    if (!IsFloat(a.dtype())) return remainder;
    return Select(remainder == 0, Clamp(b, -1, 1) * Abs(remainder),
                  remainder);  // A zero's sign too.
  });
}

DType UnsignedLike(DType dtype) {
  switch (BitWidth(dtype)) {
    case 8: return DType::kUInt8;
    case 16: return DType::kUInt16;
    case 32: return DType::kUInt32;
    default: return DType::kUInt64;
  }
}

/// A negative count is a huge one, and so shifts every bit out.
Tensor BitShift(const Node& node) {
  const Op op = node.OneOf("direction", {"LEFT", "RIGHT"}) == "LEFT" ? Op::kShl : Op::kShr;
  return Pairwise(node, [&](const Expr& a, const Expr& b) {
    const DType bits = UnsignedLike(a.dtype());
    const auto shifted = [&](const Expr& x) {
      return Cast(Binary(op, Cast(x, bits), Cast(b, bits)), a.dtype());
    };
    return op == Op::kShr && IsSigned(a.dtype()) ? Select(a < 0, !shifted(!a), shifted(a))
                                                 : shifted(a);
  });
}

Expr Power(const Expr& base, const Expr& exponent) {
  const DType dtype = base.dtype();
  if (exponent.dtype() == dtype) return Pow(base, exponent);
  Expr real = Narrow(Pow(Real(base), Cast(exponent, RealType(dtype))), dtype);
  if (IsFloat(dtype)) return real;
  // A whole power of an integer is exact. Through floats it could fall just short, and truncate.
  const Expr whole = Cast(Pow(Cast(base, DType::kInt64), Cast(exponent, DType::kInt64)), dtype);
  return IsFloat(exponent.dtype()) ? Select(Floor(exponent) == exponent, whole, real) : whole;
}

Tensor Where(const Node& node) {
  return Map(JointShape(node), [&](const Index& at) {
    return Select(Broadcast(node.Input(0), at), Broadcast(node.Input(1), at),
                  Broadcast(node.Input(2), at));
  });
}

Tensor Clip(const Node& node) {
  Tensor y = node.Input(0);
  const auto limit = [&](Op op, std::string_view attribute, int input) {
    if (!node.Has(attribute) && !node.HasInput(input)) return;
    const Expr bound =
        node.HasInput(input) ? node.ScalarInput(input) : Literal(y.dtype(), node.Float(attribute));
    y = Elementwise(y, [&](const Expr& x) { return Binary(op, x, bound); });
  };
  limit(Op::kMax, "min", 1);
  limit(Op::kMin, "max", 2);
  return y;
}

Expr Reciprocal(const Node&, const Expr& x) { return 1 / x; }

Expr Sign(const Node&, const Expr& x) {
  return Select(x > 0, 1, IsUnsigned(x.dtype()) ? x : Select(x < 0, -1, x));
}

Expr Erf(const Node&, const Expr& x) {
  if (IsFloat(x.dtype())) return Unary(Op::kErf, x);
  // In float64, erf is 1 from 6 on. In float32 the threshold would depend on the last bit.
  return Cast(Select(Abs(Real(x)) < 6, 0, Clamp(Real(x), -1, 1)), x.dtype());
}

Tensor IsNaN(const Node& node) { return Elementwise(DecodedInput(node, 0), IsNan); }

Tensor IsInf(const Node& node) {
  return Elementwise(DecodedInput(node, 0), [&](const Expr& x) {
    return (Bool(node.Flag("detect_positive")) && x == kInfinity) ||
           (Bool(node.Flag("detect_negative")) && x == -kInfinity);
  });
}

}  // namespace

Family ArithmeticOperators() {
  return {
      {"Abs", UnaryOperator(Op::kAbs)},
      {"Acos", UnaryOperator(Op::kAcos)},
      {"Acosh", UnaryOperator(Op::kAcosh)},
      {"Add", BinaryOperator(Op::kAdd)},
      {"And", BinaryOperator(Op::kAnd)},
      {"Asin", UnaryOperator(Op::kAsin)},
      {"Asinh", UnaryOperator(Op::kAsinh)},
      {"Atan", UnaryOperator(Op::kAtan)},
      {"Atanh", UnaryOperator(Op::kAtanh)},
      {"BitShift", BitShift},
      {"BitwiseAnd", BinaryOperator(Op::kAnd)},
      {"BitwiseNot", UnaryOperator(Op::kNot)},
      {"BitwiseOr", BinaryOperator(Op::kOr)},
      {"BitwiseXor", BinaryOperator(Op::kXor)},
      {"Ceil", UnaryOperator(Op::kCeil)},
      {"Clip", Clip},
      {"Cos", UnaryOperator(Op::kCos)},
      {"Cosh", UnaryOperator(Op::kCosh)},
      {"Div", BinaryOperator(Op::kDiv)},
      {"Equal", BinaryOperator(Op::kEqual)},
      {"Erf", PerElement(Erf)},
      {"Exp", UnaryOperator(Op::kExp)},
      {"Expm1", UnaryOperator(Op::kExpm1)},
      {"Floor", UnaryOperator(Op::kFloor)},
      {"Greater", BinaryOperator([](const Expr& a, const Expr& b) { return a > b; })},
      {"GreaterOrEqual", BinaryOperator([](const Expr& a, const Expr& b) { return a >= b; })},
      {"IsInf", IsInf},
      {"IsNaN", IsNaN},
      {"Less", BinaryOperator(Op::kLess)},
      {"LessOrEqual", BinaryOperator(Op::kLessEqual)},
      {"Log", UnaryOperator(Op::kLog)},
      {"Log1p", UnaryOperator(Op::kLog1p)},
      {"Max", VariadicOperator(Op::kMax)},
      {"Mean", VariadicOperator(Op::kAdd, /*averages=*/true)},
      {"Min", VariadicOperator(Op::kMin)},
      {"Mod", Mod},
      {"Mul", BinaryOperator(Op::kMul)},
      {"Neg", UnaryOperator(Op::kNeg)},
      {"Not", UnaryOperator(Op::kNot)},
      {"Or", BinaryOperator(Op::kOr)},
      {"Pow", BinaryOperator(Power)},
      {"Reciprocal", PerElement(Reciprocal)},
      {"Round", UnaryOperator(Op::kRound)},
      {"Sign", PerElement(Sign)},
      {"Sin", UnaryOperator(Op::kSin)},
      {"Sinh", UnaryOperator(Op::kSinh)},
      {"Sqrt", UnaryOperator(Op::kSqrt)},
      {"Sub", BinaryOperator(Op::kSub)},
      {"Sum", VariadicOperator(Op::kAdd)},
      {"Tan", UnaryOperator(Op::kTan)},
      {"Tanh", UnaryOperator(Op::kTanh)},
      {"Where", Where},
      {"Xor", BinaryOperator(Op::kXor)},
  };
}

}  // namespace radeonml::ops
