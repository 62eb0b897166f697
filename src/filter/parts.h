// A network is not linear, so layers that added up to another no longer do once each is denoised.
#pragma once

#include <span>

#include "filter/color.h"

namespace radeonml::filter {

/// A layer's linear light.
struct Light {
  Term noisy;
  Term denoised;
};

/// Shares out what the denoised parts lack of the denoised whole, in proportion to their light. It
/// leaves them alone where the noisy ones did not add up, within a radius of two pixels.
void RestoreSum(const Light& whole, std::span<Light> parts);

}  // namespace radeonml::filter
