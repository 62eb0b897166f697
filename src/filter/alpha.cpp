#include "filter/alpha.h"

#include "filter/neighbours.h"

namespace radeonml::filter {
namespace {

/// Clamps `x` so that its square is finite.
Term Bounded(Term x) { return Clipped(x, -1e12, 1e12); }

/// Linear fits between colour and alpha over each pixel's neighbours, as in a guided filter.
struct Fit {
  Term alpha_by_brightness;
  Term rgb_by_alpha;
  Term goodness;  ///< From 0 to 1.
};

Fit Fitted(Term rgb, Term alpha) {
  // The network's own error, and rounding, as variances relative to a value's square.
  constexpr double kNetworkNoise = 1e-3;
  constexpr double kRounding = 1e-6;
  const Term brightness = ChannelSum(rgb);
  const Term means = Window::Around(1).Mean(
      frontend::Joined({rgb, rgb * alpha, alpha, alpha * alpha, brightness * brightness}, -1));
  const auto mean = [&](int64_t first, int64_t count) {
    return Sliced(means, -1, first, first + count);
  };
  const Term mean_brightness = ChannelSum(mean(0, 3));
  const Term covariances = mean(3, 3) - mean(0, 3) * mean(6, 1);
  const Term alpha_variance = Max(mean(7, 1) - mean(6, 1) * mean(6, 1), alpha.Scalar(kRounding));
  const Term variance = mean(8, 1) - mean_brightness * mean_brightness;
  const auto slope = [&](double noise) {
    return ChannelSum(covariances) / Max(variance, mean(8, 1) * noise + 1e-12);
  };
  const Term rgb_by_alpha = covariances / alpha_variance;
  return {slope(kNetworkNoise), rgb_by_alpha,
          Ramp(slope(kRounding) * ChannelSum(rgb_by_alpha), 0.5, 0.95)};
}

}  // namespace

Rgba WithEnlargedAlpha(const Rgba& image, Term rgb, int64_t scale) {
  const auto spread = [&](Term x) { return Enlarged(x, scale, "nearest"); };
  const auto within = [&](Term x, const Range& range) {
    return Min(Max(x, spread(range.smallest)), spread(range.largest));
  };
  const Fit fit = Fitted(Bounded(image.rgb), Bounded(image.alpha));
  const Term smooth_rgb = Enlarged(Bounded(image.rgb), scale, "cubic");
  const Term smooth_alpha = Enlarged(Bounded(image.alpha), scale, "cubic");

  // Alpha takes on the network's edges, and each pixel keeps its coverage.
  const Range around = Window::Around(1).RangeOf(image.alpha);
  const Term sharp =
      within(smooth_alpha + spread(fit.alpha_by_brightness) * ChannelSum(Bounded(rgb) - smooth_rgb),
             around);
  const Term mean = Window::Block(scale).Mean(sharp);
  const Range block = Window::Block(scale).RangeOf(sharp);
  const Term limit = SlopeLimit(image.alpha, around, block.largest - mean, mean - block.smallest);
  const Term alpha = spread(image.alpha) + spread(limit) * (sharp - spread(mean));

  // Where colour correlates with alpha, it is rebuilt from the enlarged alpha.
  const Term following = smooth_rgb + spread(fit.rgb_by_alpha) * (Bounded(alpha) - smooth_alpha);
  // Alpha cannot follow the network's ringing past 0 and 1, so ringing is clamped near its edges.
  const Term at_edge =
      within(Mix(rgb, following, spread(fit.goodness)), Window::Around(1).RangeOf(image.rgb));
  const Term span = Window::Around(1).Largest(around.largest - around.smallest);
  return {Where(Apply("Greater", {spread(span), span.Scalar(0)}), at_edge, rgb), alpha};
}

Term WithinNeighbours(Term denoised, Term noisy) {
  const Range range = Window::Around(2).RangeOf(noisy);
  return Min(Max(denoised, range.smallest), range.largest);
}

}  // namespace radeonml::filter
