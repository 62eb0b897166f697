#include "filter/transfer.h"

#include "filter/neighbours.h"

namespace radeonml::filter {
namespace {

/// Inverts the tone map. Near white the inverse is so steep that a little ringing would become a
/// firefly, so there no pixel may be brighter than the brightest of its neighbours was.
Term FromToneMappedWithin(Term result, Term given) {
  constexpr double kSteep = 0.9;
  return FromToneMapped(Min(result, Max(Window::Around(1).Largest(given), given.Scalar(kSteep))));
}

/// The network's result is limited to `most`, where the curve's end is 1.
Term ThroughCurve(Term light, TransferFunction curve, const NetworkCall& network, double most = 1) {
  const auto limited = [&](Term encoded) { return Min(network(encoded), light.Scalar(most)); };
  if (curve == TransferFunction::kLinear) return network(light);
  if (curve == TransferFunction::kPerceptual) return FromPerceptual(limited(ToPerceptual(light)));
  if (curve == TransferFunction::kLog) return FromLogarithmic(limited(ToLogarithmic(light)));
  const Term mapped = ToneMapped(light);
  return FromToneMappedWithin(network(mapped), mapped);
}

constexpr int64_t kNegativeRadius = 2;

/// For each line of pixels, whether it and those within that radius have no negative value.
Term IsInGamutNearby(Term light) {
  const Term lowest = Apply("ReduceMin", {light, light.Ints({2, 3})});
  const Term padded =
      Apply("Pad", {lowest, light.Ints({kNegativeRadius, kNegativeRadius}), {}, light.Ints({1})});
  frontend::Terms lines;
  for (int64_t first = 0; first <= 2 * kNegativeRadius; ++first) {
    const int64_t end = first - 2 * kNegativeRadius;
    lines.push_back(Sliced(padded, 1, first, end < 0 ? end : frontend::kToEnd));
  }
  return Apply("GreaterOrEqual", {Apply("Min", lines), light.Scalar(0)});
}

/// The negative part of a denoised colour, which lies outside the gamut. It follows the denoised
/// brightness, in the proportion that the noisy pixels of that hue nearby have.
Term DenoisedNegative(Term light, Term denoised) {
  // A channel is at the gamut's edge if it has less than this share of the pixel's largest.
  constexpr double kEdge = 0.1;
  // A pixel that the network changes by less than this share of it has little noise.
  constexpr double kClean = 0.05;
  const Term positive = Apply("Relu", light);
  const Term depth = positive - light;
  const Term peak = LargestChannel(positive);
  const Term denoised_peak = LargestChannel(denoised);

  const Window window = Window::Around(kNegativeRadius);
  const Term mean_depth = window.Mean(depth);
  const Term mean_peak = window.Mean(Apply("Relu", peak - positive));
  const Term smooth = denoised_peak * Quotient(mean_depth, Max(mean_peak, mean_depth));
  const Term inside = Ramp(Quotient(denoised, denoised_peak), kEdge, 2 * kEdge);

  const Term change = LargestChannel(Apply("Abs", denoised - positive));
  const Term noise = Ramp(Quotient(change, peak + LargestChannel(depth)), kClean / 5, kClean);
  return Apply("Neg", Mix(depth, smooth - smooth * inside, noise));
}

/// Shares out each pixel of `light` over its block, in the proportions of `detail`.
Term Conserving(Term light, Term detail, int64_t scale) {
  const Window block = Window::Block(scale);
  const Term mean = block.Mean(detail);
  const Range range = block.RangeOf(detail);
  const Term rise = (range.largest / mean - 1) * light;
  const Term fall = (light.Scalar(1) - range.smallest / mean) * light;
  const Term swing = SlopeLimit(light, Window::Around(1).RangeOf(light), rise, fall) * light;
  const auto spread = [&](Term image) { return Enlarged(image, scale, "nearest"); };
  return Apply("Relu", spread(light) + spread(swing) * (detail / spread(mean) - 1));
}

}  // namespace

Term DenoisedLight(Term light, TransferFunction curve, const NetworkCall& network) {
  // Beyond 16, the tone map's inverse magnifies a network's error more than 38 times.
  const double most = curve == TransferFunction::kToneMap ? 16 : kBrightest;
  const Term positive = Apply("Relu", light);
  const Term within = Min(positive, light.Scalar(most));
  Term given;
  Term encoded;
  const Term result =
      ThroughCurve(within, curve, [&](Term x) { return encoded = network(given = x); });
  // A pixel that the network dims was a firefly, so its light above the limit is dropped too.
  const Term denoised = result + (positive - within) * Ramp(result, most / 10, most / 4);
  // Most frames have no negative colour at all, so lines that have none nearby skip that work.
  const Term with_negative = denoised + DenoisedNegative(light, denoised);
  return light.builder().Internal(
      "LazyWhere", {IsInGamutNearby(light), denoised, with_negative, light, given, encoded},
      denoised);
}

Term ClampedLight(Term light, TransferFunction curve, const NetworkCall& network) {
  // Beyond this, the inverse of either curve overflows.
  constexpr double kMost = 8;
  return ThroughCurve(Apply("Relu", light), curve, network, kMost);
}

Term UpscaledLight(Term light, int64_t scale, TransferFunction curve, const NetworkCall& network) {
  if (curve != TransferFunction::kToneMap) {
    const Term within = Clipped(light, 0, kBrightest);
    return ThroughCurve(within, curve, network) + Enlarged(light - within, scale, "linear");
  }
  // A highlight is dimmed to this for the network, where the tone map is not yet steep.
  constexpr double kHighlight = 2;
  // This avoids a division by zero in a block that the network leaves black.
  constexpr double kFloor = 1e-6;
  const Term positive = Apply("Relu", light);
  const Term peak = Window::Around(1).Largest(LargestChannel(positive));
  const Term dimming = peak.Scalar(kHighlight) / Max(peak, peak.Scalar(kHighlight));
  const Term mapped = network(ToneMapped(positive * dimming));
  const Term result =
      Min(FromToneMapped(Min(mapped, mapped.Scalar(1))), mapped.Scalar(2 * kHighlight));

  // In and beside a highlight, the network only decides how a pixel's light is distributed.
  const Term detail = (result + kFloor) / Enlarged(dimming, scale, "linear");
  const Term nearness = Ramp(Window::Around(1).Largest(peak), kHighlight / 2, kHighlight);
  return Mix(result, Conserving(positive, detail, scale), Enlarged(nearness, scale, "nearest")) +
         Enlarged(light - positive, scale, "linear");
}

}  // namespace radeonml::filter
