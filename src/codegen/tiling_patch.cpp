// Tiles for the convolutions of large images.

#include <algorithm>
#include <utility>

#include "codegen/tiling.h"

namespace radeonml::codegen {
namespace {

constexpr int kChannels = 16;  // Of a stage.
constexpr int kPackBytes = 16;

/// Whether the tiles would lie mostly outside the image.
bool IsWasteful(const Stencil& stencil, const Tiling& tiling) {
  const auto used = [](const ir::Size& side, int tile) {
    return side.marked() ? 1.0 : 1.0 * side.value() / RoundUp(side.value(), tile);
  };
  return used(stencil.height, tiling.rows / tiling.width) * used(stencil.width, tiling.width) < 0.5;
}

/// As patch_mma.k and patch_matrix.k lay a stage out.
int StageBytes(const Stencil& stencil, const Tiling& tiling) {
  const int pixels = (tiling.rows / tiling.width + stencil.taps_down - 1) *
                     static_cast<int>(RoundUp(tiling.width + stencil.taps_across - 1, 2));
  const int steps = stencil.taps_down * stencil.taps_across * kChannels;
  const int column_packs = tiling.columns / tiling.pack;
  return kPackBytes * (tiling.is_mma ? 2 * (pixels + 8) + steps * column_packs
                                     : 3 * pixels + tiling.columns * (steps / tiling.pack + 1));
}

bool Fits(const Stencil& stencil, const Tiling& tiling, const device::Capabilities& device) {
  constexpr int kMostSumsOfThread = 128;
  // The sums of a cooperative matrix pass through shared memory on their way out.
  const int sum_bytes =
      MatrixSubgroups(device) * stencil.pooled * tiling.width * (tiling.columns + 8) * 4;
  const int tap_packs = kChannels * tiling.columns / tiling.pack;
  return tiling.rows * tiling.columns <= kMostSumsOfThread * tiling.threads &&
         tap_packs <= tiling.threads && StageBytes(stencil, tiling) <= device.shared_bytes &&
         (tiling.is_mma || sum_bytes <= device.shared_bytes);
}

void SetPipeline(const ProductSize& size, const Stencil& stencil,
                 const device::Capabilities& device, Tiling& tiling) {
  // With one stage in all, no sums take up registers while it is fetched.
  const bool is_shallow =
      !size.depth.marked() && size.depth <= stencil.taps_down * stencil.taps_across * kChannels;
  const bool has_two_stages = !is_shallow && 2 * StageBytes(stencil, tiling) <= device.shared_bytes;
  const bool has_many_sums = tiling.rows * tiling.columns > 64 * tiling.threads;
  tiling.text.Set("subgroups", MatrixSubgroups(device));
  if (tiling.is_mma) {
    tiling.text.Set("stages", has_two_stages ? 2 : 1)
        .Set("together", is_shallow ? 6 : 2)
        .Set("resident_groups", has_many_sums ? 2 : 3);
  } else {
    SetUnits(tiling.text.Set("together", size.has_plain_packs ? 6 : 1), *device.matrix);
  }
}

}  // namespace

std::optional<Tiling> MatrixPatch(const ProductSize& size, const Target& target) {
  if (!size.stencil || !target.leaning.has_patches) return std::nullopt;
  const device::Capabilities& device = target.capabilities;
  const device::MatrixShape& unit = *device.matrix;
  const int subgroups = MatrixSubgroups(device);
  // The largest tile that fits, and of which there are enough.
  std::optional<Tiling> chosen;
  for (const auto& [lines, widest] : {std::pair{4, 64}, {4, 32}, {2, 32}, {2, 16}}) {
    if (device.has_few_registers && lines * widest > 2 * unit.n) continue;
    Tiling tiling{.schedule = Schedule::kMatrix,
                  .form = Form::kPatch,
                  .threads = subgroups * device.subgroup_size,
                  .rows = subgroups * lines * unit.m,
                  .width = unit.m,
                  .columns = EvenWidth(size.columns, std::min(widest, target.leaning.widest), 16),
                  .depth = kChannels,
                  .pack = 8,
                  .is_mma = unit.is_mma,
                  .text = Template(unit.is_mma ? "patch_mma.k" : "patch_matrix.k")};
    if (!Fits(*size.stencil, tiling, device) || IsWasteful(*size.stencil, tiling)) continue;
    SetPipeline(size, *size.stencil, device, tiling);
    chosen = tiling;
    if (!IsTooFew(size, tiling.rows, tiling.columns, target.leaning)) break;
  }
  return chosen;
}

}  // namespace radeonml::codegen
