// Tiles for products with too few sums to fill a GPU. Their time goes in waiting for memory, so
// tiles are small, and the threads of each work on different slices of the depth at once.

#include <algorithm>
#include <bit>
#include <utility>

#include "codegen/tiling.h"

namespace radeonml::codegen {
namespace {

bool WantsSlices(const ProductSize& size, int least_depth, const Leaning& leaning) {
  return leaning.has_slices && !size.depth.marked() && size.depth >= least_depth &&
         IsTooFew(size, 64, 64, leaning);
}

/// The largest of which there are enough.
std::pair<int, int> SmallTile(const ProductSize& size, const Leaning& leaning) {
  if (!IsTooFew(size, 32, 32, leaning)) return {32, 32};
  return {16, IsTooFew(size, 16, 32, leaning) ? 16 : 32};
}

}  // namespace

std::optional<Tiling> MatrixSlices(const ProductSize& size, const Target& target) {
  const device::Capabilities& device = target.capabilities;
  constexpr int kDepth = 32;  // Of a slice, in one pass.
  if (!size.has_weights || !WantsSlices(size, 64, target.leaning) || device.subgroup_size > 64) {
    return std::nullopt;
  }
  const auto [rows, columns] =
      device.has_few_registers ? std::pair{16, 16} : SmallTile(size, target.leaning);
  // As slices_matrix.k stages its operands. The sums take no more.
  const int slice_bytes = std::max((rows + columns) * 5, rows * (columns / 4 + 2)) * 16;
  const int most = std::min(
      {16, device.shared_bytes / slice_bytes, device.max_group_size / device.subgroup_size});
  const int64_t steps = CeilDiv(size.depth.value(), kDepth);
  const int64_t passes = CeilDiv(steps, most);
  const auto slices = static_cast<int>(CeilDiv(steps, passes));
  const bool is_mma = device.matrix->is_mma;
  Tiling tiling{.schedule = Schedule::kMatrix,
                .form = Form::kSlices,
                .threads = slices * device.subgroup_size,
                .rows = rows,
                .columns = columns,
                .depth = kDepth,
                .pack = 8,
                .is_mma = is_mma,
                .text = Template(is_mma ? "slices_mma.k" : "slices_matrix.k")};
  const int most_ahead = device.has_few_registers ? 1 : size.has_plain_packs ? 3 : 2;
  tiling.text.Set("slices", slices).Set("ahead", std::min<int64_t>(passes, most_ahead));
  SetUnits(tiling.text, *device.matrix);
  return tiling;
}

std::optional<Tiling> TiledSlices(const ProductSize& size, const Target& target) {
  const device::Capabilities& device = target.capabilities;
  if (ir::ComputeType(size.dtype) != DType::kFloat32 || !WantsSlices(size, 128, target.leaning)) {
    return std::nullopt;
  }
  const auto [rows, columns] = SmallTile(size, target.leaning);
  // A thread has 16 sums, and at least four packs of the depth.
  const int slice_threads = rows * columns / 16;
  const int most_threads = std::min({512, device.max_group_size, device.shared_bytes / 64});
  const auto slices = static_cast<int>(std::bit_floor<uint64_t>(
      std::min<int64_t>(most_threads / slice_threads, size.depth.value() / 16)));
  Tiling tiling{.schedule = Schedule::kTiled,
                .form = Form::kSlices,
                .threads = slices * slice_threads,
                .rows = rows,
                .columns = columns,
                .text = Template("slices_tiled.k")};
  tiling.text.Set("slices", slices).Set("ahead", 2);
  return tiling;
}

}  // namespace radeonml::codegen
