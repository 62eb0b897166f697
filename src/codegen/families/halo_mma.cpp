#include <algorithm>
#include <utility>
#include <vector>

#include "codegen/families/families.h"
#include "codegen/gemm/halo.h"

namespace radeonml::codegen {
namespace {

/// How the template lays out shared memory, in vectors of 16 bytes: a ring of stages, and then the
/// weights if they are resident.
struct Layout {
  /// A pixel's two vectors lie in two planes, four slots apart modulo eight, so that four pixels
  /// cover all the banks.
  static int Plane(const StageKind& kind) { return (kind.pixels + 3) / 8 * 8 + 4; }
  int Stage(const StageKind& kind) const {
    if (kind.band == nullptr) return 0;
    return kPixelVectors * Plane(kind) + (config.keeps_weights ? 0 : kind.Vectors(config.n));
  }
  int64_t Resident(const StageKind& kind) const {
    return config.keeps_weights ? kind.count.value() * kind.Vectors(config.n) : 0;
  }

  /// How many workgroups a multiprocessor holds, by its registers and its shared memory. The driver
  /// keeps 1 KiB of that for each.
  int Workgroups() const {
    constexpr int64_t kReserved = 1024;
    // With phases, a warp's lines lie apart, so it holds more of the skip connection's.
    const int registers = AccumulatorRegisters(config) + (config.has_phases ? 16 : 0);
    const int threads = registers > 64 ? 256 : registers > 32 ? 384 : 512;
    const int64_t room = halo.gemm.device.dynamic_shared_bytes + kReserved;
    return static_cast<int>(
        std::min<int64_t>(threads / config.threads, room / (bytes + kReserved)));
  }

  const Halo& halo;
  const Config& config;
  HaloStages stages = {halo, config};
  int stage = std::max(Stage(stages.plain), Stage(stages.repeated));
  int64_t bytes = kVectorBytes * (int64_t{config.stages} * stage + Resident(stages.plain) +
                                  Resident(stages.repeated));
};

bool Supports(const Gemm& gemm) { return gemm.engine == kMma && gemm.stencil; }

std::optional<Config> Configure(const Halo& halo, const Halo::Tile& tile, bool keeps_weights) {
  constexpr int kFewestThreads = 256;  // Of a multiprocessor, so that each scheduler has two warps.
  const Gemm& gemm = halo.gemm;
  std::optional<Config> config = halo.Configure(tile);
  if (!config) return std::nullopt;
  const bool has_async_copy = gemm.device.matrix->k == 16;
  // With one stage in all, no accumulators take up registers while it is fetched.
  const bool is_shallow = !gemm.channels.symbolic() && gemm.channels <= config->k;
  config->is_persistent = has_async_copy && gemm.has_plain_vectors && gemm.has_weights;
  config->keeps_weights = keeps_weights;
  config->stages = config->is_persistent || (has_async_copy && !is_shallow) ? 2 : 1;
  config->prefetch = is_shallow ? 6 : 2;
  // Resident weights pay only if a workgroup has several tiles, all of the same columns.
  const int multiprocessors = gemm.device.multiprocessors;
  if (keeps_weights &&
      !(config->is_persistent && gemm.batch == 1 && CeilDiv(gemm.n, config->n) <= multiprocessors &&
        gemm.HasTiles(config->m, config->n, 3 * multiprocessors))) {
    return std::nullopt;
  }
  const auto fits = [&] {
    return Layout{halo, *config}.Workgroups() * config->threads >= kFewestThreads;
  };
  if (!fits() && !config->is_persistent) config->stages = 1;
  return fits() ? config : std::nullopt;
}

SearchSpace Configs(const Gemm& gemm) {
  constexpr bool kResident = true;
  constexpr bool kPhases = true;
  using Choices = std::initializer_list<std::pair<Halo::Tile, bool>>;
  // Large tiles fetch the fewest weights. With phases there are four sets of those.
  const Choices large = {{{4, 4, 64, kPhases}, kResident},  {{8, 4, 64, kPhases}, kResident},
                         {{8, 4, 64, kPhases}, !kResident}, {{4, 4, 64, kPhases}, !kResident},
                         {{4, 2, 32, kPhases}, !kResident}, {{4, 4, 64}, kResident},
                         {{8, 4, 64}, kResident},           {{4, 4, 64}, !kResident},
                         {{8, 4, 64}, !kResident}};
  // With several workgroups on a multiprocessor, one multiplies during another's epilogue.
  const Choices small = {{{4, 4, 64, kPhases}, !kResident},
                         {{4, 4, 32, kPhases}, !kResident},
                         {{4, 2, 32, kPhases}, !kResident},
                         {{4, 4, 64}, kResident},
                         {{4, 4, 64}, !kResident}};
  const Choices last = {
      {{4, 4, 32}, !kResident}, {{4, 2, 32}, !kResident}, {{4, 2, 16}, !kResident}};
  const Halo halo(gemm);
  const auto configured = [&](Choices first, Choices second) {
    std::vector<Config> configs;
    for (const Choices choices : {first, second}) {
      for (const auto& [tile, keeps_weights] : choices) {
        if (const auto config = Configure(halo, tile, keeps_weights)) configs.push_back(*config);
      }
    }
    return configs;
  };
  // Only the cards for data centres have more shared memory than this, and only their tensor cores
  // outrun the L2 cache. Float16 accumulators make those of a GeForce do so too.
  constexpr int kDesktopSharedBytes = 128 << 10;
  const bool waits_for_l2 =
      gemm.device.dynamic_shared_bytes > kDesktopSharedBytes || gemm.may_accumulate_in_float16;
  return gemm.Choose(configured(waits_for_l2 ? large : small, last),
                     configured(waits_for_l2 ? small : large, {{{4, 4, 32}, kResident}}));
}

void Emit(GemmWriter& writer) {
  const Config& config = writer.config;
  const Halo halo(writer.gemm);
  const Layout layout{halo, config};
  // A tensor core leaves each lane two neighbours in each unit of eight columns. This order makes
  // one vector of those in several units.
  const int width = config.n % 32 == 0 ? kVec8 : config.n % 16 == 0 ? kVec4 : 2;
  const auto column_at = [&](const ir::Expr& n) {
    return n / (4 * width) * (4 * width) + n / 2 % 4 * width + n / 8 % (width / 2) * 2 + n % 2;
  };
  FillHalo(writer, layout.stages, {.column_at = column_at});
  FillEpilogueInTwo(writer, width);
  writer.dynamic_shared_bytes = static_cast<int>(layout.bytes);
  writer.text.Set("plane", Layout::Plane(layout.stages.plain))
      .Set("repeated_plane", Layout::Plane(layout.stages.repeated))
      .Set("stage_vecs", layout.stage)
      .Set("is_persistent", config.is_persistent)
      .Set("keeps_weights", config.keeps_weights)
      .Set("lane_columns", width)
      .Set("resident_workgroups", layout.Workgroups());
  if (!config.is_persistent) return;
  // A workgroup keeps its columns, because it strides by whole rows of tiles.
  const int64_t tiles_n = writer.tiles_n.value();
  const int64_t room = int64_t{layout.Workgroups()} * writer.gemm.device.multiprocessors;
  writer.workgroups = Min(writer.workgroups, std::max<int64_t>(room / tiles_n, 1) * tiles_n);
}

}  // namespace

const GemmFamily kHaloMma{"halo_mma", "matrix", Supports, Configs, Emit};

}  // namespace radeonml::codegen
