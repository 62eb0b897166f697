// The template slots that GEMM families have in common. shaders/README.md describes each.
#pragma once

#include <functional>
#include <string_view>

#include "codegen/gemm/gemm.h"

namespace radeonml::codegen {

/// It adds the indices that the slots of a GEMM share.
struct GemmWriter : Writer {
  /// Sets the slots that follow from the configuration alone.
  GemmWriter(const Writer& writer, const Gemm& problem);

  /// Fills a slot with statements. They know `batch`, `tile`, and the coordinates of the row `at`.
  /// Returns their length, in line breaks.
  int Fill(std::string_view slot, const std::function<void(Emitter&)>& write);
  /// For tiles of consecutive rows.
  void LocateRows();
  /// Whether its operands move as opaque vectors of 16 bytes.
  bool UsesMatrixUnits() const {
    return gemm.IsOnMatrixUnits() && config.vector == gemm.MatrixVector();
  }
  void SetGrid(const ir::Size& tiles_m);

  const Gemm& gemm;
  ir::Size tiles_n = CeilDiv(gemm.n, config.n);
  ir::Shape padded_k = gemm.PaddedK(config.vector);
  ir::Expr batch = Variable(gemm.batch);
  ir::Expr tile = Counter(tiles_n);  ///< Along N.
};

/// Sets the template's vector `name` to `element(0)`, `element(1)` and so on.
void SetVector(const GemmWriter& writer, Emitter& emitter, std::string_view name,
               const std::function<ir::Expr(int)>& element);
/// The right operand, with zeros in the padding of K.
ir::Expr Right(const GemmWriter& writer, const ir::Expr& batch, const ir::Index& k,
               const ir::Expr& column);
/// A column past the end repeats the last one, and its accumulators are dropped.
ir::Expr Column(const GemmWriter& writer, const ir::Expr& tile, const ir::Expr& position);

/// The extents of `k`, with the last one counted in vectors.
ir::Shape Vectors(const GemmWriter& writer, const ir::Index& k);
/// Sets `name` to the vector `k_vec` of an operand whose K has the variables `k`.
void LoadAlongK(const GemmWriter& writer, Emitter& emitter, std::string_view name,
                const ir::Expr& operand, const ir::Index& k);
/// Tiles M in consecutive rows, and fills `load_left`.
void LoadLeftRows(GemmWriter& writer);

// Each of these fills `load_right`. Weights are packed in the order in which it reads them.
void LoadRightAlongK(GemmWriter& writer);
void LoadRightAlongN(GemmWriter& writer);
void LoadRightByStep(GemmWriter& writer);  ///< Along N, for a software device.
/// Likewise, but `address_weights` works the address out once, for all of the template's branches.
void LoadWeightsByStep(GemmWriter& writer);

void FillEpilogue(GemmWriter& writer);
/// As `epilogue_values` and `epilogue_store`, so that several vectors have their loads in flight.
void FillEpilogueInTwo(GemmWriter& writer, int width = kVec4);

}  // namespace radeonml::codegen
