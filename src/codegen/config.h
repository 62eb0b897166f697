#pragma once

#include <compare>
#include <string>
#include <string_view>

#include "base/dims.h"
#include "base/dtype.h"

namespace radeonml::codegen {

/// A tuning configuration: a kernel family, and values for the parameters of its template. All the
/// configurations of a fused group compute the same result, up to the order of their additions.
struct Config {
  std::string_view family;  ///< The name of its template in shaders/.
  int threads = 0;          ///< Of a workgroup.
  int vector = 4;           ///< How many neighbouring elements a thread moves at once.

  // A workgroup computes an M x N tile of a GEMM. Each pass of its main loop takes K steps.
  int m = 0;
  int n = 0;
  int k = 0;
  int halo_width = 0;  ///< In pixels, if the tile's rows are a rectangle of an image.
  int split_k = 1;     ///< How many parts of K a workgroup multiplies at the same time.
  int stages = 1;      ///< Of the pipeline in shared memory.
  int prefetch = 1;    ///< How many rounds of loads a thread has in flight.

  // Of a halo tile.
  bool has_phases = false;     ///< Whether each subgroup computes one upsample phase.
  bool is_persistent = false;  ///< Whether a workgroup computes many tiles, one after another.
  bool keeps_weights = false;  ///< Whether they stay in shared memory for all of those.
  bool has_float16_accumulators = false;

  auto operator<=>(const Config&) const = default;
};

/// "128x64 gemm_tiled, 256 threads"
std::string Describe(const Config& config);

/// All that decides how a kernel uses the matrix units. Kernels that agree in this differ only in
/// their sizes, and in what is fused into their loads and their epilogue.
struct MatrixConfig {
  Config tuning;
  DType operands = DType::kFloat16;  ///< float32 stands for TF32, and int32 for four bytes.
  Dims taps;       ///< Down and across, for a convolution. Only a halo tile needs the real numbers.
  int window = 1;  ///< How many accumulators are pooled into one element.
  bool has_weights = false;
  bool has_plain_vectors = false;
  /// A halo tile's stages of repeated channels and of others, up to a few. Empty if any will do.
  Dims stages;
  int attention_passes = 0;     ///< 0 unless it is an attention.
  bool has_wide_heads = false;  ///< Whether an attention's queries may have over 64 channels.

  auto operator<=>(const MatrixConfig&) const = default;
};

}  // namespace radeonml::codegen
