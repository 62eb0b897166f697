// The analysis of a fused group with a GEMM, which all of the GEMM families share.
#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <optional>
#include <utility>
#include <vector>

#include "codegen/family.h"
#include "codegen/gemm/stencil.h"
#include "codegen/spelling.h"
#include "passes/fused_group.h"

namespace radeonml::codegen {

/// What does the multiplications: a processor's SIMD lanes, a GPU's ordinary arithmetic, Vulkan's
/// cooperative matrices, or NVIDIA's tensor cores.
enum class Engine : uint8_t { kLanes, kTiled, kCoopmat, kMma };
using enum Engine;

/// `batch` products of an M x K left operand and a K x N right one. A convolution is an implicit
/// GEMM: M counts its pixels, and K its taps and input channels.
struct Gemm {
  Gemm(const passes::FusedGroup& fused, const Target& target);

  ir::Index Batch(const ir::Expr& i) const { return Unflatten(i, Extents(definition.batch)); }
  ir::Index Columns(const ir::Expr& i) const { return Unflatten(i, Extents(definition.n)); }
  /// The extents of K, with the last one rounded up to a multiple.
  ir::Shape PaddedK(int multiple) const;
  /// Cuts N into the fewest tiles, and makes those as even as it can: 96 is 2 x 48.
  int EvenWidth(int widest, int multiple) const;
  /// Whether there are so many tiles of that size. The default number fills a GPU.
  bool HasTiles(int tile_m, int tile_n, int count = 128) const;
  bool IsOnMatrixUnits() const { return engine == kCoopmat || engine == kMma; }
  /// How many elements of an operand make a vector there.
  int MatrixVector() const { return BitWidth(dtype) == 16 ? kVec8 : kVec4; }
  /// Of a workgroup on matrix units. Where registers are few, a subgroup has the accumulators of
  /// only two units, so more subgroups share what is staged.
  int Subgroups() const { return device.has_few_registers ? 8 : 4; }

  /// Pairs of a height, in units of the family's choice, and a greatest width.
  using Tiles = std::initializer_list<std::pair<int, int>>;
  /// Prefers the first of the `liked` that fills the device, or else the last of them.
  SearchSpace Choose(std::vector<Config> liked, const std::vector<Config>& others) const;
  /// The same for tiles, of which `configure` may refuse some.
  SearchSpace Search(Tiles liked, Tiles others,
                     const std::function<std::optional<Config>(int, int)>& configure) const;

  const passes::FusedGroup& group;
  const passes::Gemm& definition = *group.gemm;
  const device::Capabilities& device;
  DType dtype;  ///< Of the operands.
  Engine engine;
  /// How many consecutive rows are pooled into one element.
  int window = static_cast<int>(definition.accumulators.size());
  ir::Index rows = definition.m.Joined(definition.window);
  ir::Size batch = Extents(definition.batch).Count();
  ir::Size m = Extents(rows).Count();
  ir::Size n = Extents(definition.n).Count();
  ir::Size k = PaddedK(kVec8).Count();
  ir::Size channels = Extents(definition.k).back();  ///< The axis of K that is cut into vectors.
  /// Whether it is a convolution over an image with symbolic sides. That always counts as large, so
  /// that resizing a viewport compiles nothing.
  bool is_open_image;
  bool has_plain_vectors;  ///< Whether the left operand is likely to be copied as it lies.
  bool has_weights;        ///< Whether the right operand can be packed beforehand.
  bool may_accumulate_in_float16;
  std::optional<Stencil> stencil;
};

}  // namespace radeonml::codegen
