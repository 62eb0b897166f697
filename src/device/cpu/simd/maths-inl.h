// The float32 functions that have vector forms. Each says for which operands it holds.
#if defined(RML_MATHS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef RML_MATHS_INL_H
#undef RML_MATHS_INL_H
#else
#define RML_MATHS_INL_H
#endif

#include <hwy/contrib/math/math-inl.h>

#include <limits>
#include <numbers>

#include "device/cpu/simd/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace radeonml::device::cpu::HWY_NAMESPACE {

inline constexpr float kInfinity = std::numeric_limits<float>::infinity();

template <typename... Rest>
HWY_INLINE Vector Horner(Vector x, float first, Rest... rest) {
  Vector sum = hn::Set(Floats(), first);
  ((sum = hn::MulAdd(sum, x, hn::Set(Floats(), rest))), ...);
  return sum;
}

HWY_INLINE hn::Mask<Floats> IsBelow(Vector x, float limit) {
  return hn::Lt(x, hn::Set(Floats(), limit));
}

/// The bounds are not NaN.
HWY_INLINE Vector Clamped(Vector x, Vector low, Vector high) {
#if HWY_ARCH_X86  // Its instructions return their second operand if either is NaN.
  return hn::Min(high, hn::Max(low, x));
#else
  return Lesser(Greater(x, low), high);
#endif
}

/// For all operands. Highway's own loses NaN, and has more steps.
HWY_INLINE Vector Exponential(Vector x) {
  x = Clamped(x, hn::Set(Floats(), -104.0F), hn::Set(Floats(), 89.0F));
  // Adding this leaves the nearest whole number in the lowest bits.
  const Vector shifter = hn::Set(Floats(), 0x1.8p23F);
  const Vector shifted = hn::MulAdd(x, hn::Set(Floats(), std::numbers::log2e_v<float>), shifter);
  const Vector n = hn::Sub(shifted, shifter);
  // ln 2 in two parts, the first of which is so short that its product is exact.
  const Vector r = hn::NegMulAdd(n, hn::Set(Floats(), 3.1946183e-05F),
                                 hn::NegMulAdd(n, hn::Set(Floats(), 0.69311523F), x));
  const Vector series =
      Horner(r, 1.0F / 5040, 1.0F / 720, 1.0F / 120, 1.0F / 24, 1.0F / 6, 0.5F, 1.0F, 1.0F);
  // 2^n as two factors, since it may be subnormal or too large by itself.
  const auto biased = hn::Add(hn::BitCast(Words(), shifted), hn::Set(Words(), 254U - 0x4B400000U));
  const auto half = hn::ShiftRight<1>(biased);
  const auto power = [](auto exponent)
                         HWY_ATTR { return hn::BitCast(Floats(), hn::ShiftLeft<23>(exponent)); };
  return hn::Mul(hn::Mul(series, power(half)), power(hn::Sub(biased, half)));
}

HWY_INLINE Vector Sigmoid(Vector x) {
  const Vector one = hn::Set(Floats(), 1.0F);
  return hn::Div(one, hn::Add(one, Exponential(hn::Neg(x))));
}

/// For all operands.
HWY_INLINE Vector Logarithm(Vector x) {
  const Vector zero = hn::Zero(Floats());
  const Vector outside =
      hn::IfThenElse(hn::Eq(x, zero), hn::Set(Floats(), -kInfinity), hn::NaN(Floats()));
  const Vector y = hn::IfThenElse(hn::Gt(x, zero), hn::Log(Floats(), x), outside);
  return hn::IfThenElse(hn::Eq(x, hn::Set(Floats(), kInfinity)), x, y);
}

/// For all operands. The series are those of shaders/maths.
HWY_INLINE Vector Erf(Vector x) {
  const Vector one = hn::Set(Floats(), 1.0F);
  const Vector a = hn::Abs(x);
  const Vector small = hn::MulAdd(a,
                                  Horner(hn::Mul(a, a), -0.00056600786F, 0.0049247704F,
                                         -0.02671769F, 0.11280411F, -0.37612355F, 0.12837912F),
                                  a);
  const Vector root =
      Horner(hn::Sub(hn::Min(a, hn::Set(Floats(), 4.0F)), one), -0.00015710543F, 0.0018283714F,
             -0.006191502F, -0.0032091544F, 0.050608728F, 0.004361167F, -0.41548797F, 0.62976956F);
  const Vector square = hn::IfThenElseZero(IsBelow(a, 4.0F), hn::Mul(root, root));
  return hn::CopySign(hn::IfThenElse(hn::Ge(a, one), hn::NegMulAdd(square, square, one), small), x);
}

/// For angles up to 39,000.
HWY_INLINE Vector Sine(Vector x) {
  return hn::IfThenElse(hn::Eq(x, hn::Zero(Floats())), x, hn::Sin(Floats(), x));
}

/// For a finite base above 0 and a finite exponent. In float64, the logarithm keeps enough bits.
HWY_INLINE Vector PowerOfPositive(Vector base, Vector exponent) {
  const hn::Repartition<double, Floats> wide;
  const hn::Half<Floats> half;
  const auto part = [&](auto x, auto y) HWY_ATTR {
    const auto product = hn::Mul(hn::PromoteTo(wide, y), hn::Log(wide, hn::PromoteTo(wide, x)));
    return hn::DemoteTo(half, hn::Exp(wide, hn::Min(product, hn::Set(wide, 100.0))));
  };
  return hn::Combine(Floats(), part(hn::UpperHalf(half, base), hn::UpperHalf(half, exponent)),
                     part(hn::LowerHalf(half, base), hn::LowerHalf(half, exponent)));
}

HWY_INLINE hn::Mask<Floats> IsWhole(Vector x) { return hn::Eq(hn::Floor(x), x); }

/// For finite operands.
HWY_INLINE Vector Power(Vector base, Vector exponent) {
  const Vector zero = hn::Zero(Floats());
  const Vector of_zero =
      hn::IfThenElse(hn::Eq(exponent, zero), hn::Set(Floats(), 1.0F),
                     hn::IfThenElseZero(hn::Lt(exponent, zero), hn::Inf(Floats())));
  const Vector magnitude =
      hn::IfThenElse(hn::Eq(base, zero), of_zero, PowerOfPositive(hn::Abs(base), exponent));
  const auto is_odd =
      hn::AndNot(IsWhole(hn::Mul(exponent, hn::Set(Floats(), 0.5F))), IsWhole(exponent));
  const Vector power = hn::IfThenElse(is_odd, hn::CopySign(magnitude, base), magnitude);
  return hn::IfThenElse(hn::AndNot(IsWhole(exponent), hn::Lt(base, zero)), hn::NaN(Floats()),
                        power);
}

}  // namespace radeonml::device::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
