// Making up a rendered frame, and comparing filtered ones.
#pragma once

#include <cstdint>

#include "base/host_tensor.h"

namespace radeonml::gpu_check {

/// Each is float32 of height × width × 3.
struct Pixels {
  HostTensor color;
  HostTensor albedo;
  HostTensor normal;
};

/// Textured patches under uneven HDR light, with a path tracer's noise. `seed` decides the noise.
Pixels MakeUpPixels(int64_t width, int64_t height, uint32_t seed);

/// An image of NaN, in which a pixel that a filter has left out shows.
HostTensor BlankImage(int64_t width, int64_t height);

bool IsFinite(const HostTensor& image);

/// In dB, after the tone map of docs/filters.md. Equal images get 200.
double Psnr(const HostTensor& actual, const HostTensor& expected);

}  // namespace radeonml::gpu_check
