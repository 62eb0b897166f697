#include "codegen/tiling.h"

#include <algorithm>
#include <array>

namespace radeonml::codegen {
namespace {

constexpr int kWidestTile = 64;

/// Cuts the columns into the fewest tiles, and makes those as even as it can: 96 is 2 x 48.
int EvenWidth(const ir::Size& columns, int widest, int multiple) {
  if (columns.marked()) return widest / 2;
  const int64_t tiles = CeilDiv(columns.value(), widest);
  return static_cast<int>(RoundUp(CeilDiv(columns.value(), tiles), multiple));
}

/// Whether tiles of that size would be too few to fill a GPU.
bool IsTooFew(const ProductSize& size, int tile_rows, int tile_columns) {
  constexpr int64_t kEnoughGroups = 128;
  const ir::Size groups =
      size.batch * CeilDiv(size.rows, tile_rows) * CeilDiv(size.columns, tile_columns);
  return !groups.marked() && groups < kEnoughGroups;
}

Tiling Lanes(const ProductSize& size, int window) {
  constexpr int kThreads = 32;
  Tiling tiling{.schedule = Schedule::kLanes,
                .rows = kThreads * window,
                .columns = EvenWidth(size.columns, kWidestTile, 4),
                .depth = 4,
                .text = Template("product_lanes.k")};
  tiling.text.Set("threads", kThreads);
  return tiling;
}

Tiling Tiled(const ProductSize& size, const device::Capabilities& device) {
  // Each tile loads the left side again, which costs about as much as 16 more columns.
  const auto cost = [&](int width) { return CeilDiv(size.columns.value(), width) * (width + 16); };
  const int columns =
      size.columns.marked() ? kWidestTile : std::ranges::min(std::array{64, 32, 16}, {}, cost);
  const bool is_small = IsTooFew(size, 128, columns);
  const bool is_wide_type = BitWidth(size.dtype) == 64;
  const int threads =
      columns == kWidestTile && !is_small ? std::min(256, device.max_group_size) : 128;
  const int thread_rows = columns == 16 || is_small || is_wide_type ? 4 : 8;
  Tiling tiling{.schedule = Schedule::kTiled,
                .rows = threads / (columns / 4) * thread_rows,
                .columns = columns,
                .depth = is_wide_type ? 8 : 16,  // Keeps within the 16 KiB that every device has.
                .text = Template("product_tiled.k")};
  tiling.text.Set("threads", threads).Set("thread_rows", thread_rows);
  return tiling;
}

Tiling Matrix(const ProductSize& size, const device::Capabilities& device) {
  constexpr int kSubgroups = 4;
  const device::MatrixShape& unit = *device.matrix;
  const int columns = EvenWidth(size.columns, 4 * unit.n, unit.n);
  const int most_rows = std::clamp(device.subgroup_size, unit.m, 32);
  const int subgroup_rows = IsTooFew(size, kSubgroups * most_rows, columns) ? unit.m : most_rows;
  Tiling tiling{.schedule = Schedule::kMatrix,
                .rows = kSubgroups * subgroup_rows,
                .columns = columns,
                .depth = 2 * unit.k,
                .pack = 8,
                .text = Template("product_matrix.k")};
  tiling.text.Set("threads", kSubgroups * device.subgroup_size)
      .Set("subgroups", kSubgroups)
      .Set("unit_rows", unit.m)
      .Set("unit_columns", unit.n)
      .Set("unit_depth", unit.k);
  return tiling;
}

}  // namespace

Tiling ChooseTiling(const ProductSize& size, int window, const Target& target) {
  if (target.schedule == Schedule::kLanes) return Lanes(size, window);
  constexpr int kMatrixSharedBytes = 32768;
  if (target.schedule == Schedule::kMatrix && size.dtype == DType::kFloat16 &&
      target.capabilities.shared_bytes >= kMatrixSharedBytes) {
    return Matrix(size, target.capabilities);
  }
  return Tiled(size, target.capabilities);
}

}  // namespace radeonml::codegen
