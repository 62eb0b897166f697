#include "codegen/tiling.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

namespace radeonml::codegen {
namespace {

constexpr int kWidestTile = 64;

/// What a size counts as. A marked one has three classes, so a kernel has at most three texts.
double Typical(const ir::Size& size) {
  if (!size.marked()) return static_cast<double>(size.value());
  return size <= 256 ? 128 : size <= 2048 ? 1024 : 1 << 20;
}

Tiling Lanes(const ProductSize& size, int window, const Leaning& leaning) {
  constexpr int kThreads = 32;
  return {.schedule = Schedule::kLanes,
          .threads = kThreads,
          .rows = kThreads * window,
          .columns = EvenWidth(size.columns, std::min(kWidestTile, leaning.widest), 4),
          .depth = 4,
          .text = Template("product_lanes.k")};
}

Tiling Tiled(const ProductSize& size, const Target& target) {
  // Each tile loads the left side again, which costs about as much as 16 more columns.
  const auto cost = [&](int width) { return CeilDiv(size.columns.value(), width) * (width + 16); };
  const int cheapest =
      size.columns.marked() ? kWidestTile : std::ranges::min(std::array{64, 32, 16}, {}, cost);
  const int columns = std::min(cheapest, target.leaning.widest);
  const bool is_small = IsTooFew(size, 128, columns, target.leaning);
  const bool is_wide_type = BitWidth(size.dtype) == 64;
  const int threads =
      columns == kWidestTile && !is_small ? std::min(256, target.capabilities.max_group_size) : 128;
  const bool is_cramped = is_wide_type || target.capabilities.has_few_registers;
  const int thread_rows = columns == 16 || is_small || is_cramped ? 4 : 8;
  Tiling tiling{.schedule = Schedule::kTiled,
                .threads = threads,
                .rows = threads / (columns / 4) * thread_rows,
                .columns = columns,
                .depth = is_wide_type ? 8 : 16,  // Keeps within the 16 KiB that every device has.
                .text = Template("product_tiled.k")};
  tiling.text.Set("thread_rows", thread_rows);
  return tiling;
}

Tiling CooperativeMatrices(const ProductSize& size, const Target& target) {
  const device::Capabilities& device = target.capabilities;
  const device::MatrixShape& unit = *device.matrix;
  const int subgroups = MatrixSubgroups(device);
  const int widest = (device.has_few_registers ? 1 : 4) * unit.n;
  const int columns = EvenWidth(size.columns, std::min(widest, target.leaning.widest), unit.n);
  const int most_rows = std::clamp(device.subgroup_size, unit.m, 32);
  const int subgroup_rows =
      IsTooFew(size, subgroups * most_rows, columns, target.leaning) ? unit.m : most_rows;
  Tiling tiling{.schedule = Schedule::kMatrix,
                .threads = subgroups * device.subgroup_size,
                .rows = subgroups * subgroup_rows,
                .columns = columns,
                .depth = 2 * unit.k,
                .pack = 8,
                .text = Template("product_matrix.k")};
  SetUnits(tiling.text.Set("subgroups", subgroups), unit);
  return tiling;
}

Tiling TensorCores(const ProductSize& size, const Target& target) {
  const device::MatrixShape& unit = *target.capabilities.matrix;
  // The largest tile of which there are enough.
  int rows = 0;
  int columns = 0;
  for (const auto& [height, widest] : {std::pair{128, 128}, {128, 64}, {64, 64}, {64, 32}}) {
    rows = height;
    columns = EvenWidth(size.columns, std::min(widest, target.leaning.widest), 8);
    if (!IsTooFew(size, rows, columns, target.leaning)) break;
  }
  // The sums of a wide tile leave four warps no registers for packs on their way to shared memory.
  // Packs take that way if they are computed, and always on the cards whose units are 8 deep.
  const bool has_eight_warps = (!size.has_plain_packs || unit.k == 8) && columns > 96;
  // Eight must stand two abreast, or their sums do not fit in shared memory.
  if (has_eight_warps) columns = static_cast<int>(RoundUp(columns, 16));
  Tiling tiling{.schedule = Schedule::kMatrix,
                .threads = has_eight_warps ? 256 : 128,
                .rows = rows,
                .columns = columns,
                .depth = 32,
                .pack = 8,
                .is_mma = true,
                .text = Template("product_mma.k")};
  // Three stages of the largest tile fill the 48 KiB that every card gives a group. Small tiles are
  // few, so no other group hides their waits, and they look further ahead.
  tiling.text.Set("stages", rows == 128 ? 3 : 5);
  // The squarer a warp's share, the fewer fragments it loads.
  tiling.text.Set("warps_across", columns % 16 == 0 && 2 * columns > rows ? 2 : 1);
  return tiling;
}

}  // namespace

int EvenWidth(const ir::Size& columns, int widest, int multiple) {
  if (columns.marked()) return static_cast<int>(RoundUp(widest / 2, multiple));
  const int64_t tiles = CeilDiv(columns.value(), widest);
  return static_cast<int>(RoundUp(CeilDiv(columns.value(), tiles), multiple));
}

bool IsTooFew(const ProductSize& size, int tile_rows, int tile_columns, const Leaning& leaning) {
  if (size.is_open_image) return leaning.enough_groups == Leaning::kNeverEnough;
  const double tiles =
      std::ceil(Typical(size.rows) / tile_rows) * std::ceil(Typical(size.columns) / tile_columns);
  return Typical(size.batch) * tiles < leaning.enough_groups;
}

int MatrixSubgroups(const device::Capabilities& device) { return device.has_few_registers ? 8 : 4; }

void SetUnits(Template& text, const device::MatrixShape& unit) {
  text.Set("unit_rows", unit.m).Set("unit_columns", unit.n).Set("unit_depth", unit.k);
}

std::string Describe(const Tiling& tiling) {
  const char* form = tiling.form == Form::kPatch    ? "patch"
                     : tiling.form == Form::kSlices ? "slices"
                                                    : "rows";
  return fmt::format("{}x{} {}, {} threads", tiling.rows, tiling.columns, form, tiling.threads);
}

Tiling AttentionTiling(const ProductSize& size, const Target& target) {
  if (target.schedule == Schedule::kLanes) {
    Tiling tiling = Lanes(size, /*window=*/1, target.leaning);
    tiling.text = Template("attention_lanes.k");
    return tiling;
  }
  const bool is_mma = target.schedule == Schedule::kMatrix && size.dtype == DType::kFloat16 &&
                      target.capabilities.matrix->is_mma;
  // Each tile of columns computes the scores again, so one takes a whole head of any usual size.
  return {.schedule = is_mma ? Schedule::kMatrix : Schedule::kTiled,
          .threads = 128,
          .rows = 64,
          .columns = EvenWidth(size.columns, 128, 32),
          .pack = is_mma ? 8 : 4,
          .is_mma = is_mma,
          .text = Template(is_mma ? "attention_mma.k" : "attention_tiled.k")};
}

Tiling ChooseTiling(const ProductSize& size, int window, const Target& target) {
  if (target.schedule == Schedule::kLanes) return Lanes(size, window, target.leaning);
  constexpr int kMatrixSharedBytes = 32768;
  const device::Capabilities& device = target.capabilities;
  if (target.schedule != Schedule::kMatrix || size.dtype != DType::kFloat16 ||
      device.shared_bytes < kMatrixSharedBytes) {
    return TiledSlices(size, target).value_or(Tiled(size, target));
  }
  if (std::optional<Tiling> slices = MatrixSlices(size, target)) return *slices;
  if (std::optional<Tiling> patch = MatrixPatch(size, target)) return *patch;
  return device.matrix->is_mma ? TensorCores(size, target) : CooperativeMatrices(size, target);
}

}  // namespace radeonml::codegen
