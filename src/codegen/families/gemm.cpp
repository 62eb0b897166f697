// The families that take any GEMM, one for each engine. A tile is consecutive rows.

#include <algorithm>
#include <array>

#include "codegen/families/families.h"

namespace radeonml::codegen {
namespace {

template <Engine kEngine>
bool Supports(const Gemm& gemm) {
  return gemm.engine == kEngine && !gemm.definition.attention;
}

SearchSpace LanesConfigs(const Gemm& gemm) {
  return gemm.Search({{32, 64}}, {{32, 48}, {32, 32}, {32, 16}}, [&](int threads, int widest) {
    return Config{.threads = threads, .m = threads * gemm.window, .n = gemm.EvenWidth(widest, 4)};
  });
}

void EmitLanes(GemmWriter& writer) {
  LoadLeftRows(writer);
  if (writer.gemm.has_weights) {
    LoadWeightsByStep(writer);
  } else {
    writer.text.Set("address_weights", "{}");
    LoadRightByStep(writer);
  }
  FillEpilogue(writer);
}

SearchSpace TiledConfigs(const Gemm& gemm) {
  // Each tile loads the left operand again, which costs about as much as 16 more columns.
  const auto cost = [&](int width) { return CeilDiv(gemm.n, width) * (width + 16); };
  const int cheapest = gemm.n.symbolic() ? 64 : std::ranges::min(std::array{64, 32, 16}, {}, cost);
  const bool is_wide_type = BitWidth(gemm.dtype) == 64;
  const bool is_cramped = is_wide_type || gemm.device.has_few_registers;
  const auto configure = [&](int height, int widest) {
    const int n = std::min(cheapest, widest);
    const bool is_tall = height == 128;
    const int threads = n == 64 && is_tall ? std::min(256, gemm.device.max_workgroup_size) : 128;
    const int thread_m = is_tall && n > 16 && !is_cramped ? 8 : 4;
    // K keeps a stage within the 16 KiB that every device has.
    return Config{
        .threads = threads, .m = threads / (n / 4) * thread_m, .n = n, .k = is_wide_type ? 8 : 16};
  };
  return gemm.Search({{gemm.HasTiles(128, cheapest) ? 128 : 64, 64}},
                     {{128, 64}, {64, 64}, {128, 32}, {64, 32}, {128, 16}}, configure);
}

void EmitTiled(GemmWriter& writer) {
  writer.text.Set("thread_m", writer.config.m * (writer.config.n / 4) / writer.config.threads);
  LoadLeftRows(writer);
  LoadRightAlongN(writer);
  FillEpilogue(writer);
}

SearchSpace CoopmatConfigs(const Gemm& gemm) {
  const device::MatrixShape& unit = *gemm.device.matrix;
  const int most_n = (gemm.device.has_few_registers ? 1 : 4) * unit.n;
  const auto configure = [&](int subgroup_m, int widest) {
    return Config{.threads = gemm.Subgroups() * gemm.device.subgroup_size,
                  .vector = kVec8,
                  .m = gemm.Subgroups() * subgroup_m,
                  .n = gemm.EvenWidth(std::min(most_n, widest), unit.n),
                  .k = 2 * unit.k};
  };
  const int tall = std::clamp(gemm.device.subgroup_size, unit.m, 32);
  return gemm.Search({{tall, 64}, {unit.m, 64}},
                     {{tall, 32}, {unit.m, 32}, {tall, 16}, {unit.m, 16}}, configure);
}

void EmitCoopmat(GemmWriter& writer) {
  LoadLeftRows(writer);
  // AMD's units read a right operand that lies along N from shared memory 16 bits at a time.
  writer.text.Set("right_along_k", writer.gemm.has_weights ? 1 : 0);
  if (writer.gemm.has_weights) {
    LoadRightAlongK(writer);
  } else {
    LoadRightAlongN(writer);
  }
  FillEpilogue(writer);
}

SearchSpace MmaConfigs(const Gemm& gemm) {
  const auto configure = [&](int m, int widest) {
    const int n = gemm.EvenWidth(widest, 8);
    // The accumulators of a wide tile leave four warps no registers for vectors on their way to
    // shared memory. Computed vectors take that way, and so do all where the units are 8 deep.
    const bool has_eight_warps = (!gemm.has_plain_vectors || gemm.device.matrix->k == 8) && n > 96;
    return Config{.threads = has_eight_warps ? 256 : 128,
                  .vector = gemm.MatrixVector(),
                  .m = m,
                  // Eight must stand two abreast, or their accumulators overflow shared memory.
                  .n = has_eight_warps ? static_cast<int>(RoundUp(n, 16)) : n,
                  .k = 4 * gemm.MatrixVector(),
                  // Three stages of the largest tile fill the 48 KiB that every card has. Small
                  // tiles are few, so no other workgroup hides their waits, and they need more.
                  .stages = m == 128 ? 3 : 5};
  };
  return gemm.Search({{128, 128}, {128, 64}, {64, 64}, {64, 32}}, {{128, 32}, {128, 16}, {64, 16}},
                     configure);
}

void EmitMma(GemmWriter& writer) {
  const Config& config = writer.config;
  // The squarer a warp's share, the fewer fragments it loads.
  writer.text.Set("warps_across", config.n % 16 == 0 && 2 * config.n > config.m ? 2 : 1);
  // The other taps of a convolution read the same pixels.
  writer.text.Set("left_is_reread", writer.gemm.definition.k.Rank() > 1);
  LoadLeftRows(writer);
  config.vector == kVec4 ? LoadRightAlongK(writer) : LoadRightAlongN(writer);
  FillEpilogueInTwo(writer);
}

}  // namespace

const GemmFamily kGemmLanes{"gemm_lanes", "lanes", Supports<kLanes>, LanesConfigs, EmitLanes};
const GemmFamily kGemmTiled{"gemm_tiled", "tiled", Supports<kTiled>, TiledConfigs, EmitTiled};
const GemmFamily kGemmCoopmat{"gemm_coopmat", "matrix", Supports<kCoopmat>, CoopmatConfigs,
                              EmitCoopmat};
const GemmFamily kGemmMma{"gemm_mma", "matrix", Supports<kMma>, MmaConfigs, EmitMma};

}  // namespace radeonml::codegen
