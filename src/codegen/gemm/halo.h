// What the two families of convolutions on matrix units share. Their tile is a rectangle of the
// image. A workgroup stages the halo tile: that rectangle, and the border that its taps reach.
#pragma once

#include <optional>

#include "codegen/gemm/writer.h"

namespace radeonml::codegen {

inline constexpr int kPixelVectors = 2;  ///< In a stage.
/// A stage of repeated channels has 2 x 2 summed taps for each of the four upsample phases.
inline constexpr int kSummedTaps = 16;

/// A convolution, with what a halo tile can make of it.
struct Halo {
  explicit Halo(const Gemm& problem);

  struct Tile {
    int subgroups = 0;
    int lines = 0;   ///< Of a subgroup. Each has as many pixels as a matrix unit has rows.
    int widest = 0;  ///< In columns.
    bool has_phases = false;
  };
  /// Nothing if the tile does not suit the device, or would lie mostly outside the image.
  std::optional<Config> Configure(const Tile& tile) const;

  const Gemm& gemm;
  const Stencil& stencil;
  std::optional<Enlargement> enlargement;
};

/// How many registers of a thread hold its accumulators.
inline int AccumulatorRegisters(const Config& config) {
  return config.m * config.n / config.threads / (config.has_float16_accumulators ? 2 : 1);
}

/// One kind of stage in the main loop.
struct StageKind {
  int Vectors(int columns) const { return taps * kPixelVectors * columns; }

  const Band* band = nullptr;
  ir::Size count;  ///< How many such stages a tile has.
  int taps = 0;
  int pitch = 0;  ///< The pixels in a line of the halo tile. It is even.
  int pixels = 0;
};

/// The main loop takes the repeated channels first.
struct HaloStages {
  HaloStages(const Halo& halo, const Config& config);

  StageKind repeated;
  StageKind plain;
};

/// How a stage's weights lie in shared memory, as vectors along K. They are packed in that order.
struct WeightOrder {
  /// If so, a column's vectors lie together, with one more as padding. If not, a tap's do.
  bool is_by_column = false;
  /// The column of the tile that is multiplied at a position.
  std::function<ir::Expr(const ir::Expr&)> column_at = std::identity();
};

/// Fills all the slots that halo_sizes.k and both templates have, but for the epilogue.
void FillHalo(GemmWriter& writer, const HaloStages& stages, const WeightOrder& order);

}  // namespace radeonml::codegen
