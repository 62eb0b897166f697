#include "ops/small_floats.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <string_view>

#include "ops/bits.h"
#include "ops/common.h"
#include "ops/maths.h"

namespace radeonml::ops {
namespace {

/// A sign, an exponent and a fraction, with subnormal numbers. The codes are of positive values.
struct Format {
  DType dtype;
  int fraction_bits;
  int bias;
  int largest;
  int overflow;  ///< Where a number beyond that goes, unless it saturates.
  int nan;

  int SignBit() const { return 1 << (BitWidth(dtype) - 1); }
  bool HasNan() const { return overflow != largest; }
  bool HasInfinity() const { return HasNan() && overflow != nan; }
  /// In the FNUZ formats, its bits are the one NaN.
  bool HasNegativeZero() const { return !HasNan() || nan != SignBit(); }
};

constexpr auto kFormats = std::to_array<Format>({
    {DType::kFloat8E4M3FN, 3, 7, 0x7E, 0x7F, 0x7F},
    {DType::kFloat8E4M3FNUZ, 3, 8, 0x7F, 0x80, 0x80},
    {DType::kFloat8E5M2, 2, 15, 0x7B, 0x7C, 0x7E},
    {DType::kFloat8E5M2FNUZ, 2, 16, 0x7F, 0x80, 0x80},
    {DType::kFloat4E2M1, 1, 1, 0x7, 0x7, 0x8},  // NaN becomes -0, as in ONNX's tests.
    {DType::kFloat6E2M3, 3, 1, 0x1F, 0x1F, 0x20},
    {DType::kFloat6E3M2, 2, 3, 0x1F, 0x1F, 0x20},
});

const Format& FormatOf(DType dtype) {
  const auto format = std::ranges::find(kFormats, dtype, &Format::dtype);
  Expect(format != kFormats.end(), "a small float with a sign and a fraction");
  return *format;
}

// The layout of float32. float8e8m0 is its exponent alone, and has no zero and no infinity.
constexpr int kFractionBits = 23;
constexpr int kBias = 127;
constexpr int kInfinityBits = 0x7F80'0000;
constexpr int kNanBits = 0x7FC0'0000;
constexpr int kNanExponent = 0xFF;

/// A number cut to a 32-bit float whose last bit is sticky: it is set if any dropped bit was. It
/// therefore rounds to any small float exactly as the original number does.
struct Source {
  Expr is_negative;
  Expr magnitude;  ///< An int32.
  int fraction_bits;
  int bias;

  /// The exponent's lowest bit.
  int Unit() const { return 1 << fraction_bits; }
  int Infinity() const { return (2 * bias + 1) << fraction_bits; }
};

/// A wide integer as a float32, without the rounding that a cast would do.
Expr StickyFloat(const Expr& whole) {
  const DType type = BitWidth(whole.dtype()) == 64 ? DType::kUInt64 : DType::kUInt32;
  const Expr magnitude = Cast(Abs(whole), type);
  Expr dropped = magnitude >> (kFractionBits + 1);
  for (int shift = 1; shift < BitWidth(type); shift *= 2) dropped = dropped | (dropped >> shift);
  const Expr kept = (magnitude | ((magnitude & dropped) + dropped)) & Unary(Op::kNot, dropped);
  const Expr real = Cast(kept, DType::kFloat32);
  return Select(whole < 0, -real, real);
}

Source SourceOf(const Expr& number) {
  const auto split = [](const Expr& bits, int fraction_bits, int bias) {
    return Source{bits < 0, bits & 0x7FFF'FFFF, fraction_bits, bias};
  };
  if (number.dtype() == DType::kFloat64) {
    const Expr bits = Bitcast(number, DType::kUInt64);
    const Expr sticky = Cast(Cast(bits, DType::kInt32) != 0, DType::kInt32);
    return split(Cast(bits >> 32, DType::kInt32) | sticky, 20, 1023);
  }
  const bool is_exact = IsFloat(number.dtype()) || BitWidth(number.dtype()) < 32;
  const Expr real = is_exact ? Cast(number, DType::kFloat32) : StickyFloat(number);
  return split(Bitcast(real, DType::kInt32), kFractionBits, kBias);
}

/// The code of the nearest magnitude, were there no end to the exponents.
Expr NearestCode(const Source& source, const Format& format) {
  const Expr exponent =
      (source.magnitude >> source.fraction_bits) - (source.bias - format.bias + 1);
  const Expr significand = (source.magnitude & (source.Unit() - 1)) | source.Unit();
  const Expr dropped =
      Min(source.fraction_bits - format.fraction_bits - Min(exponent, 0), source.fraction_bits + 2);
  const Expr under_half = (Literal(DType::kInt32, 1) << (dropped - 1)) - 1;
  const Expr odd = (significand >> dropped) & 1;
  // The leading one, and any carry from rounding, add themselves to the exponent.
  return (Max(exponent, 0) << format.fraction_bits) + ((significand + under_half + odd) >> dropped);
}

Expr EncodedFloat(const Source& source, const Format& format, const Rounding& rounding) {
  Expr code =
      Min(NearestCode(source, format), rounding.saturates ? format.largest : format.overflow);
  const bool infinity_is_nan = !format.HasNegativeZero() && !rounding.saturates_infinity;
  code = Select(source.magnitude > source.Infinity() - (infinity_is_nan ? 1 : 0), format.nan, code);
  const Expr has_sign = source.is_negative && (Bool(format.HasNegativeZero()) || code != 0);
  return Select(has_sign, code | format.SignBit(), code);
}

Expr EncodedPower(const Source& source, const Rounding& rounding) {
  const int unit = source.Unit();
  // The least power is subnormal in float32, and so lacks its leading one.
  const Expr normal =
      Select(source.magnitude < unit, source.magnitude * 2 - unit, source.magnitude);
  const Expr place = normal - (source.bias - kBias) * unit;
  const Expr in_range = Clamp(place, 0, (kNanExponent - 1) * unit);
  int push = 0;
  if (rounding.mode == Rounding::Mode::kUp) push = unit - 1;
  if (rounding.mode == Rounding::Mode::kNearest) push = unit / 2;
  const Expr is_nan = rounding.saturates ? source.magnitude > source.Infinity() : place != in_range;
  return Select(is_nan, kNanExponent, (in_range + push) >> source.fraction_bits);
}

/// These two give the bits of a float32.
Expr DecodedFloat(const Expr& code, const Format& format) {
  const Expr magnitude = code & (format.SignBit() - 1);
  const Expr normal = (magnitude << (kFractionBits - format.fraction_bits)) +
                      ((kBias - format.bias) << kFractionBits);
  const Expr subnormal =
      Cast(magnitude, DType::kFloat32) * std::ldexp(1.0, 1 - format.bias - format.fraction_bits);
  Expr bits =
      Select(magnitude < 1 << format.fraction_bits, Bitcast(subnormal, code.dtype()), normal);
  if (format.HasNan()) {
    const Expr is_beyond =
        format.HasNegativeZero() ? magnitude > format.largest : code == format.nan;
    bits = Select(is_beyond, kNanBits, bits);
  }
  if (format.HasInfinity()) bits = Select(magnitude == format.overflow, kInfinityBits, bits);
  return bits | ((code & format.SignBit()) << (32 - BitWidth(format.dtype)));
}

Expr DecodedPower(const Expr& code) {
  return Select(code == kNanExponent, kNanBits,
                Max(code << kFractionBits, 1 << (kFractionBits - 1)));
}

}  // namespace

Rounding Rounding::Of(const Node& node) {
  const std::string_view mode = node.OneOf("round_mode", {"up", "down", "nearest"});
  Rounding rounding = {.saturates = node.Get<int64_t>("saturate", 1) != 0,
                       .saturates_infinity = node.version() >= 24};
  if (mode != "up") rounding.mode = mode == "down" ? Mode::kDown : Mode::kNearest;
  return rounding;
}

Expr Decoded(const Expr& carried, DType dtype) {
  if (!IsSmallFloat(dtype)) return carried;
  const Expr code = Cast(carried, DType::kUInt32);
  return Bitcast(
      dtype == DType::kFloat8E8M0 ? DecodedPower(code) : DecodedFloat(code, FormatOf(dtype)),
      DType::kFloat32);
}

Tensor DecodedInput(const Node& node, int input) {
  const DType dtype = node.InputType(input);
  if (!IsSmallFloat(dtype)) return node.Input(input);
  return Elementwise(node.Input(input), [&](const Expr& x) { return Decoded(x, dtype); });
}

Expr Encoded(const Expr& number, DType to, const Rounding& rounding) {
  const Source source = SourceOf(number);
  return Cast(to == DType::kFloat8E8M0 ? EncodedPower(source, rounding)
                                       : EncodedFloat(source, FormatOf(to), rounding),
              DType::kUInt8);
}

}  // namespace radeonml::ops
