#include "filter/color.h"

#include <cmath>
#include <limits>
#include <memory>
#include <utility>
#include <vector>

namespace radeonml::filter {
namespace {

constexpr double kGamma = 2.2;

// Open Image Denoise's curve: a line, then a power, then a logarithm.
constexpr double kLineEnd = 1.57945760e-6;
constexpr double kLineSlope = 1412.83765;
constexpr double kPowerEnd = 3.22087631e-2;
constexpr double kPowerFactor = 1.64593172;
constexpr double kPowerExponent = 0.431384981;
constexpr double kPowerOffset = -2.94139609e-3;
constexpr double kLogFactor = 0.192653254;
constexpr double kLogShift = 6.26026094e-3;
constexpr double kLogOffset = 0.998620152;

double LogPiece(double y) { return kLogFactor * std::log(y + kLogShift) + kLogOffset; }

Term Pow(Term x, double exponent) { return Apply("Pow", {x, x.Scalar(exponent)}); }
Term IsAtMost(Term x, double limit) { return Apply("LessOrEqual", {x, x.Scalar(limit)}); }
Term Channel(Term x, int64_t channel) { return Sliced(x, -1, channel, channel + 1); }
double LargestOf(DType dtype) { return (1 << BitWidth(dtype)) - 1; }

}  // namespace

void BeginStage(frontend::Builder& builder, std::string name) {
  builder.Begin(
      std::make_shared<graph::Location>(graph::Location{.name = std::move(name), .op = "Filter"}));
}

Term ImageInput(frontend::Builder& builder, const Format& format, const std::string& size) {
  const std::vector<graph::Dim> shape = {
      {1}, {.name = size + "height"}, {.name = size + "width"}, {format.channels}};
  return builder.Input({graph::Type::Kind::kTensor, format.dtype, shape});
}

Term VectorInput(frontend::Builder& builder, DType dtype, const graph::Dim& length) {
  return builder.Input({graph::Type::Kind::kTensor, dtype, std::vector{length}});
}

Term Decoded(Term pixels) {
  const Term x = Cast(pixels, DType::kFloat32);
  if (IsInteger(pixels.dtype())) return x / LargestOf(pixels.dtype());
  return Where(IsAtMost(Apply("Abs", x), std::numeric_limits<float>::max()), x, x.Scalar(0));
}

Term Encoded(Term values, DType dtype) {
  if (IsInteger(dtype))
    return Cast(Apply("Round", Clipped(values, 0, 1) * LargestOf(dtype)), dtype);
  return Cast(dtype == DType::kFloat16 ? Clipped(values, -kBrightest, kBrightest) : values, dtype);
}

Term Quotient(Term a, Term b) { return a / Max(b, b.Scalar(1e-30)); }

Term Ramp(Term x, double low, double high) { return Clipped((x - low) / (high - low), 0, 1); }

Term Mix(Term a, Term b, Term share) { return a * (share.Scalar(1) - share) + b * share; }

Term Saturated(Term pixels) {
  if (pixels.dtype() != DType::kFloat32) return pixels;
  return Min(pixels, pixels.Scalar(std::numeric_limits<float>::max()));
}

Term Repeated(Term grey) { return Apply("Expand", {grey, grey.Ints({3})}); }

Term Rgb(Term pixels, const Format& format) {
  if (format.is_pair) pixels = frontend::Joined({pixels, Channel(pixels, 1)}, -1);
  const Term rgb = format.IsGrey() ? Repeated(Channel(pixels, 0)) : Sliced(pixels, -1, 0, 3);
  // A sun overflows float16 when it is stored, and is still a highlight.
  return Decoded(format.dtype == DType::kFloat16 ? Min(rgb, rgb.Scalar(kBrightest)) : rgb);
}

Term LinearRgb(Term pixels, const Format& format) {
  const Term rgb = Rgb(pixels, format);
  return format.is_srgb ? FromSrgb(Min(rgb, rgb.Scalar(kBrightest))) : rgb;
}

Term GuideValues(Term pixels, const Format& format, Role role) {
  if (role == Role::kAlbedo) return Clipped(LinearRgb(pixels, format), 0, 1);
  const Term normal = Rgb(pixels, format);
  return IsInteger(format.dtype) ? normal * 2 - 1 : Clipped(normal, -1, 1);
}

Term Luminance(Term rgb) {
  return Channel(rgb, 0) * 0.212671 + Channel(rgb, 1) * 0.715160 + Channel(rgb, 2) * 0.072169;
}

Term LargestChannel(Term rgb) {
  return Apply("Max", {Channel(rgb, 0), Channel(rgb, 1), Channel(rgb, 2)});
}

Term ChannelSum(Term rgb) { return Channel(rgb, 0) + Channel(rgb, 1) + Channel(rgb, 2); }

Term ToSrgb(Term linear) {
  return Where(IsAtMost(linear, 0.0031308), linear * 12.92, Pow(linear, 1 / 2.4) * 1.055 - 0.055);
}

Term FromSrgb(Term encoded) {
  return Where(IsAtMost(encoded, 0.04045), encoded / 12.92, Pow((encoded + 0.055) / 1.055, 2.4));
}

Term ToneMapped(Term linear) { return Pow(linear / (linear + 1), 1 / kGamma); }

Term FromToneMapped(Term mapped) {
  const Term share = Pow(mapped, kGamma);
  return share / Max(share.Scalar(1) - share, share.Scalar(1 / kBrightest));
}

// Each direction of the curve takes one logarithm and one exponential, whichever piece applies.
Term ToPerceptual(Term linear) {
  const Term is_power = IsAtMost(linear, kPowerEnd);
  const Term log = Apply("Log", Where(is_power, linear, linear + kLogShift));
  const Term power = Apply("Exp", log * kPowerExponent) * kPowerFactor + kPowerOffset;
  return Where(IsAtMost(linear, kLineEnd), linear * kLineSlope,
               Where(is_power, power, log * kLogFactor + kLogOffset)) *
         (1 / LogPiece(kBrightest));
}

Term FromPerceptual(Term encoded) {
  const Term x = encoded * LogPiece(kBrightest);
  const Term is_power = IsAtMost(x, LogPiece(kPowerEnd));
  const Term log = Apply("Log", (x - kPowerOffset) * (1 / kPowerFactor)) * (1 / kPowerExponent);
  const Term grown = Apply("Exp", Where(is_power, log, (x - kLogOffset) * (1 / kLogFactor)));
  return Where(IsAtMost(x, kLineEnd * kLineSlope), x * (1 / kLineSlope),
               Where(is_power, grown, grown - kLogShift));
}

Term ToLogarithmic(Term linear) { return Apply("Log", linear + 1) / std::log(kBrightest + 1); }

Term FromLogarithmic(Term encoded) { return Apply("Exp", encoded * std::log(kBrightest + 1)) - 1; }

}  // namespace radeonml::filter
