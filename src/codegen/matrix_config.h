#pragma once

#include <compare>

#include "base/dims.h"
#include "codegen/tiling.h"

namespace radeonml::codegen {

/// All that decides how a kernel uses the matrix units. Kernels of one configuration differ only in
/// their sizes, and in what is fused into their loads and stores.
struct MatrixConfig {
  Tiling tiling;
  Dims taps;       ///< Down and across, for a convolution. Only a patch depends on their numbers.
  int window = 1;  ///< How many accumulators are pooled into one element.
  bool has_weights = false;
  bool has_plain_packs = false;
  int attention_passes = 0;     ///< 0 unless it is an attention.
  bool has_wide_heads = false;  ///< Whether an attention's queries may have over 64 channels.

  auto operator<=>(const MatrixConfig&) const = default;
};

}  // namespace radeonml::codegen
