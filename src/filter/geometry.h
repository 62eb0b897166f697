// How the pixels of a network's output depend on those of its input.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "filter/ports.h"

namespace radeonml::filter {

/// Tiles of the user's size, which fade into each other where they would not agree.
struct Blending {
  int64_t side = 0;
  int64_t overlap = 0;  ///< The least that two neighbours share: at most half a side.

  /// The width of a seam. The rest of the overlap, next to each tile's edge, is only context.
  int64_t Fade() const { return overlap / 4 * 2; }
  bool operator==(const Blending&) const = default;
};

/// Lengths are in pixels of the input.
struct Geometry {
  int64_t scale = 1;
  /// The pixels that unpadded convolutions remove from each side.
  int64_t margin = 0;
  /// Sides must be multiples of this, and a shift by a multiple of it only shifts the result.
  int64_t alignment = 1;
  /// The width of the halo that an aligned block reads: a multiple of the alignment, and never 0.
  int64_t overlap = 1;
  /// The only size that it works at, less the margins, if its sizes are built into its nodes.
  std::optional<Extent> fixed;
  bool gives_channels_last = false;
  /// Why a tile's result would differ from the whole frame's; empty if it would not.
  std::string untileable;
  std::optional<Blending> blending;  ///< It takes the place of the last, and of the overlap.
};

/// Throws if the first output is no image of a whole multiple of the input's size.
Geometry GeometryOf(const graph::CheckedModel& model, const Ports& ports);

}  // namespace radeonml::filter
