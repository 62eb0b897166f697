// Recognises a convolution by its index arithmetic alone, so any padding, resizing or joining may
// be fused in.
#pragma once

#include <optional>

#include "passes/fused_group.h"

namespace radeonml::codegen {

/// Neighbouring channels of the image that a convolution reads.
struct Band {
  ir::Size start;
  ir::Size count;
  ir::Expr y;  ///< A pixel is an output's position plus that of the tap.
  ir::Expr x;
  ir::Expr channel;  ///< It counts from `start`.
  ir::Expr left;     ///< The left operand, in terms of those three.
};

/// A left operand that is an image, over which a window of taps slides a pixel at a time.
/// Neighbouring outputs then read the same pixels, which a workgroup need fetch only once.
struct Stencil {
  ir::Size images;  ///< What M counts besides pixels.
  ir::Size height;  ///< Of the output, before any pooling.
  ir::Size width;
  int taps_down = 0;
  int taps_across = 0;
  int pooled = 1;  ///< The side of the pooling window.
  Band image;
};

std::optional<Stencil> FindStencil(const passes::Gemm& definition);

/// The image of a padded 3 x 3 convolution, if its first or last channels were enlarged twofold by
/// repeating their pixels. An output then meets only 2 x 2 different pixels in those.
struct Enlargement {
  Band repeated;  ///< Its pixel `y` stands for the image's `2 * y - 1` and `2 * y`.
  Band rest;      ///< A skip connection. It may have no channels.
};

/// The two bands meet at a multiple of `granule`. The right operand must be weights.
std::optional<Enlargement> FindEnlargement(const passes::Gemm& definition, const Stencil& stencil,
                                           int granule);

}  // namespace radeonml::codegen
