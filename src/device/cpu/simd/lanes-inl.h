// What the vector routines share. Highway includes it again for each instruction set.
#if defined(RML_LANES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef RML_LANES_INL_H
#undef RML_LANES_INL_H
#else
#define RML_LANES_INL_H
#endif

#include <hwy/highway.h>

#include "device/cpu/simd.h"

HWY_BEFORE_NAMESPACE();
namespace radeonml::device::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::ScalableTag<float>;
using Ints = hn::RebindToSigned<Floats>;
using Words = hn::RebindToUnsigned<Floats>;
using Vector = hn::Vec<Floats>;
inline constexpr int kWidth = static_cast<int>(hn::MaxLanes(Floats()));
static_assert(code::kLanes % kWidth == 0);

/// As the IR's, in which NaN propagates.
template <typename V>
HWY_INLINE V Greater(V a, V b) {
  if constexpr (hwy::IsFloat<hn::TFromV<V>>()) {
    return hn::IfThenElse(hn::Or(hn::Gt(a, b), hn::IsNaN(a)), a, b);
  } else {
    return hn::Max(a, b);
  }
}

template <typename V>
HWY_INLINE V Lesser(V a, V b) {
  if constexpr (hwy::IsFloat<hn::TFromV<V>>()) {
    return hn::IfThenElse(hn::Or(hn::Lt(a, b), hn::IsNaN(a)), a, b);
  } else {
    return hn::Min(a, b);
  }
}

using Halves = hn::Rebind<uint16_t, Floats>;

HWY_INLINE Vector FromBFloat16(hn::Vec<Halves> bits) {
  return hn::BitCast(Floats(), hn::ShiftLeft<16>(hn::PromoteTo(Words(), bits)));
}

HWY_INLINE hn::Vec<Halves> ToBFloat16(Vector x) {
  const auto bits = hn::BitCast(Words(), x);
  const auto odd = hn::And(hn::ShiftRight<16>(bits), hn::Set(Words(), 1));
  const auto rounded = hn::ShiftRight<16>(hn::Add(bits, hn::Add(odd, hn::Set(Words(), 0x7FFF))));
  const auto is_nan = hn::RebindMask(Words(), hn::IsNaN(x));
  return hn::TruncateTo(Halves(), hn::IfThenElse(is_nan, hn::Set(Words(), 0x7FC0), rounded));
}

#if (HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2) || HWY_ARCH_ARM_A64

HWY_INLINE Vector FromFloat16(hn::Vec<Halves> bits) {
  return hn::PromoteTo(Floats(), hn::BitCast(hn::Rebind<hwy::float16_t, Floats>(), bits));
}

HWY_INLINE hn::Vec<Halves> ToFloat16(Vector x) {
  return hn::BitCast(Halves(), hn::DemoteTo(hn::Rebind<hwy::float16_t, Floats>(), x));
}

#else  // Highway's own emulation drops infinities and NaN.

HWY_INLINE Vector FromFloat16(hn::Vec<Halves> bits) {
  const auto wide = hn::PromoteTo(Ints(), bits);
  const auto magnitude = hn::ShiftLeft<13>(hn::And(wide, hn::Set(Ints(), 0x7FFF)));
  const Vector scaled = hn::Mul(hn::BitCast(Floats(), magnitude), hn::Set(Floats(), 0x1p112F));
  const auto special = hn::IfThenElseZero(hn::Gt(magnitude, hn::Set(Ints(), 0x7BFF << 13)),
                                          hn::Set(Ints(), 0x7F800000));
  const auto sign = hn::ShiftLeft<31>(hn::ShiftRight<15>(wide));
  return hn::Or(scaled, hn::BitCast(Floats(), hn::Or(special, sign)));
}

HWY_INLINE hn::Vec<Halves> ToFloat16(Vector x) {
  const Vector magnitude = hn::Min(hn::Abs(x), hn::Set(Floats(), 65536.0F));
  const auto bits = hn::BitCast(Words(), magnitude);
  // Adding 0.5 rounds a subnormal at the right bit.
  const auto subnormal = hn::BitCast(Words(), hn::Add(magnitude, hn::Set(Floats(), 0.5F)));
  const auto odd = hn::And(hn::ShiftRight<13>(bits), hn::Set(Words(), 1));
  const auto normal =
      hn::ShiftRight<13>(hn::Add(hn::Add(bits, odd), hn::Set(Words(), 0xFFFU - (112U << 23U))));
  auto half = hn::IfThenElse(
      hn::RebindMask(Words(), hn::Lt(magnitude, hn::Set(Floats(), 0x1p-14F))), subnormal, normal);
  half = hn::Or(half, hn::ShiftLeft<15>(hn::ShiftRight<31>(hn::BitCast(Words(), x))));
  return hn::TruncateTo(Halves(), hn::IfThenElse(hn::RebindMask(Words(), hn::IsNaN(x)),
                                                 hn::Set(Words(), 0x7E00), half));
}

#endif

}  // namespace radeonml::device::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
