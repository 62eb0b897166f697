// What a filter does to alpha, beyond its network.
#pragma once

#include <cstdint>

#include "filter/color.h"

namespace radeonml::filter {

struct Rgba {
  Term rgb;
  Term alpha;
};

/// `rgb` is `image.rgb`, enlarged `scale` times. Alpha follows its edges to the extent that the two
/// were correlated in `image`, as they are for premultiplied colour but not for straight colour, so
/// neither gains an outline. Each result depends on the pixels within a radius of two.
Rgba WithEnlargedAlpha(const Rgba& image, Term rgb, int64_t scale);

/// Clamps denoised alpha to the range of the noisy pixels within a radius of two, so that what was
/// opaque or empty throughout stays exactly so.
Term WithinNeighbours(Term denoised, Term noisy);

}  // namespace radeonml::filter
