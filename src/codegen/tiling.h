#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "codegen/stencil.h"
#include "codegen/target.h"
#include "codegen/template.h"
#include "ir/size.h"

namespace radeonml::codegen {

/// A product as the schedules see it.
struct ProductSize {
  DType dtype;
  ir::Size batch;
  ir::Size rows;  ///< With those of the window.
  ir::Size columns;
  ir::Size depth;  ///< In whole packs of eight.
  /// Whether it is a convolution over an image of open size. That always counts as large, so that
  /// resizing a viewport compiles nothing.
  bool is_open_image = false;
  bool has_plain_packs = false;  ///< Whether its operands are likely to be copied as they lie.
  bool has_weights = false;      ///< Whether its right side can be packed beforehand.
  std::optional<Stencil> stencil;
};

/// How a group of threads shares out its tile.
enum class Form : uint8_t {
  kRows,    ///< Consecutive rows, of which each thread or subgroup has some.
  kPatch,   ///< A rectangle of a stencil's image.
  kSlices,  ///< A few rows, whose depth is shared out.
};

/// The part of a product that one group of threads computes.
struct Tiling {
  Schedule schedule;
  Form form = Form::kRows;
  int threads = 0;
  int rows = 0;
  int width = 0;  ///< Of a patch, whose rows are its pixels.
  int columns = 0;
  int depth = 0;  ///< Of one pass of the main loop.
  /// How many elements of an operand a thread loads at once, along the depth or the columns.
  int pack = 4;
  /// Whether the template is built on tensor_cores.k.
  bool is_mma = false;
  /// The schedule's template, with its own sizes filled in.
  Template text;

  auto operator<=>(const Tiling&) const = default;
};

/// "128x64 rows, 256 threads"
std::string Describe(const Tiling& tiling);

/// Of a marked size, it looks only at the class.
Tiling ChooseTiling(const ProductSize& size, int window, const Target& target);
Tiling AttentionTiling(const ProductSize& size, const Target& target);

// What the choices of each form share.

/// Cuts the columns into the fewest tiles, and makes those as even as it can: 96 is 2 x 48.
int EvenWidth(const ir::Size& columns, int widest, int multiple);
/// Whether tiles of that size would be too few to fill a GPU.
bool IsTooFew(const ProductSize& size, int tile_rows, int tile_columns, const Leaning& leaning);

/// Of a workgroup on cooperative matrices. Where registers are few, a subgroup has the accumulators
/// of only two units, so more subgroups share what is staged.
int MatrixSubgroups(const device::Capabilities& device);
/// Fills the holes of matrix_units.k.
void SetUnits(Template& text, const device::MatrixShape& unit);

/// Each gives nothing if its form does not suit the product.
std::optional<Tiling> MatrixPatch(const ProductSize& size, const Target& target);
std::optional<Tiling> MatrixSlices(const ProductSize& size, const Target& target);
std::optional<Tiling> TiledSlices(const ProductSize& size, const Target& target);

}  // namespace radeonml::codegen
