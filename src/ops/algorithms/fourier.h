#pragma once

#include "ops/node.h"

namespace radeonml::ops {

/// The discrete Fourier transform along `axis`, in O(n log n) for every length n. The last axis of
/// `x` holds a real and an imaginary part, in float32 or float64. The inverse is not divided by n.
Tensor Fourier(const Tensor& x, int axis, bool inverse);

}  // namespace radeonml::ops
