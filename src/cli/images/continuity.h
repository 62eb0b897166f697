// What the pixels of two frames in a row say about them.
#pragma once

#include <array>

#include "cli/images/frame_source.h"

namespace radeonml::cli {

struct Continuity {
  bool is_cut = false;
  bool has_wrong_vectors = false;  ///< Whether the frames clearly fit better without them.
  /// The later frame's, with any sign changed under which its vectors clearly fit better. Renderers
  /// differ in whether y points up, and in whether vectors point back.
  std::array<float, 2> motion_scale{};
};

/// The batches have one size, and the same guides.
Continuity ContinuityOf(const Batch& earlier, const Batch& later, bool doubts_vectors);

}  // namespace radeonml::cli
