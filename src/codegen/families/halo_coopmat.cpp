#include <algorithm>
#include <vector>

#include "codegen/families/families.h"
#include "codegen/gemm/halo.h"

namespace radeonml::codegen {
namespace {

/// How the template lays out shared memory, in vectors of 16 bytes. Odd strides spread eight rows
/// over all the banks. Afterwards, each subgroup's accumulators pass through the same memory.
struct Layout {
  static constexpr int kLeftStride = kPixelVectors + 1;

  int Weights(const StageKind& kind) const { return kind.Vectors(config.n) + config.n; }
  int Size(const StageKind& kind) const { return kind.pixels * kLeftStride + Weights(kind); }
  /// How many vectors of a stage each thread fetches.
  int Loads(const StageKind& kind) const {
    return static_cast<int>(CeilDiv(kind.pixels * kPixelVectors, config.threads) +
                            CeilDiv(Weights(kind), config.threads));
  }

  const Halo& halo;
  const Config& config;
  HaloStages stages = {halo, config};
  int acc_stride = config.n / kVec4 + 2;
  int own_acc = halo.stencil.pooled * halo.gemm.device.matrix->m * acc_stride;
  int size = std::max({Size(stages.plain), Size(stages.repeated),
                       config.threads / halo.gemm.device.subgroup_size * own_acc});
  int loads = std::max(Loads(stages.plain), Loads(stages.repeated));
};

bool Supports(const Gemm& gemm) { return gemm.engine == kCoopmat && gemm.stencil; }

std::optional<Config> Configure(const Halo& halo, const Halo::Tile& tile) {
  // Of a thread's 256, the rest are for the units of both operands, and for addresses.
  constexpr int kFreeRegisters = 176;
  const Gemm& gemm = halo.gemm;
  const bool is_cramped = gemm.device.has_few_registers;
  if (is_cramped && tile.lines * tile.widest > 2 * gemm.device.matrix->n) return std::nullopt;
  std::optional<Config> config = halo.Configure(tile);
  if (!config) return std::nullopt;
  const Layout layout{halo, *config};
  if (layout.size * kVectorBytes > gemm.device.shared_bytes) return std::nullopt;
  // A compiler will not unroll many vectors that are computed, and would then keep them in memory.
  config->prefetch = gemm.has_plain_vectors ? layout.loads : 1;
  const int registers = AccumulatorRegisters(*config) + 4 * layout.loads;
  if (gemm.has_plain_vectors && !is_cramped && registers <= kFreeRegisters) config->stages = 2;
  return config;
}

SearchSpace Configs(const Gemm& gemm) {
  const Halo halo(gemm);
  const auto configured = [&](std::initializer_list<Halo::Tile> tiles) {
    std::vector<Config> configs;
    for (const bool has_phases : {true, false}) {
      for (Halo::Tile tile : tiles) {
        tile.has_phases = has_phases;
        if (const std::optional<Config> config = Configure(halo, tile)) configs.push_back(*config);
      }
    }
    return configs;
  };
  const int usual = gemm.Subgroups();
  return gemm.Choose(
      configured({{8, 4, 64}, {usual, 4, 64}, {usual, 4, 32}, {usual, 2, 32}, {usual, 2, 16}}),
      configured({{8, 4, 32}, {usual, 4, 16}}));
}

void Emit(GemmWriter& writer) {
  const Halo halo(writer.gemm);
  const Layout layout{halo, writer.config};
  writer.text.Set("left_stride", Layout::kLeftStride)
      .Set("loads", layout.loads)
      .Set("acc_stride", layout.acc_stride)
      .Set("own_acc", layout.own_acc)
      .Set("shared_vecs", layout.size);
  FillHalo(writer, layout.stages, {.is_by_column = true});
  FillEpilogue(writer);
}

}  // namespace

const GemmFamily kHaloCoopmat{"halo_coopmat", "matrix", Supports, Configs, Emit};

}  // namespace radeonml::codegen
