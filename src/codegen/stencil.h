#pragma once

#include <optional>

#include "passes/group.h"

namespace radeonml::codegen {

/// A product whose left side is an image that a window of taps slides over, a pixel at a time.
/// Neighbouring sums then read the same pixels, which a group need fetch only once.
struct Stencil {
  ir::Size images;  ///< What the rows count besides pixels.
  ir::Size height;  ///< Of the sums, before any pooling.
  ir::Size width;
  int taps_down = 0;
  int taps_across = 0;
  int pooled = 1;  ///< The side of the pooling window.

  /// The left side, in terms of a pixel: a sum's position plus that of the tap.
  ir::Expr y;
  ir::Expr x;
  ir::Expr left;
};

/// It goes by the index arithmetic alone, so any padding, resizing or joining may be fused in.
std::optional<Stencil> FindStencil(const passes::Product& product);

}  // namespace radeonml::codegen
