#include "filter/parts.h"

#include "filter/neighbours.h"

namespace radeonml::filter {

void RestoreSum(const Light& whole, std::span<Light> parts) {
  // Rounding to float16, or a lossy codec, leaves less of a remainder than this.
  constexpr double kTolerance = 0.02;
  Term noisy_rest = whole.noisy;
  Term rest = whole.denoised;
  Term total = rest.Scalar(0);
  for (const Light& part : parts) {
    noisy_rest = noisy_rest - part.noisy;
    rest = rest - part.denoised;
    total = total + Apply("Abs", part.denoised);
  }
  const auto nearby = [](Term rgb) {
    return Window::Around(2).Mean(ChannelSum(Apply("Abs", rgb)));
  };
  const Term mismatch =
      Ramp(Quotient(nearby(noisy_rest), nearby(whole.noisy)), kTolerance, 2 * kTolerance);
  const Term shared = rest - rest * mismatch;
  const Term equal_share = total.Scalar(1.0 / static_cast<double>(parts.size()));
  for (Light& part : parts) {
    const Term share = Where(Equals(total, 0), equal_share, Apply("Abs", part.denoised) / total);
    part.denoised = part.denoised + shared * share;
  }
}

}  // namespace radeonml::filter
