// GEMMs with too few outputs to fill a GPU. Their time goes in waiting for memory, so tiles are
// small, and the threads of a workgroup multiply different parts of K at the same time.

#include <algorithm>
#include <bit>

#include "codegen/families/families.h"

namespace radeonml::codegen {
namespace {

/// Beyond so many tiles split-K is sure to lose, and is slow to time.
constexpr int kMostTiles = 2048;

bool IsSmallAndDeep(const Gemm& gemm, int least_k) {
  return !gemm.definition.attention && !gemm.k.symbolic() && gemm.k >= least_k &&
         !gemm.HasTiles(64, 64, kMostTiles);
}

/// It prefers none if the usual tiles would fill the device.
SearchSpace Search(const Gemm& gemm, const std::function<Config(int, int)>& configure) {
  SearchSpace space = gemm.Search({{32, 32}, {16, 32}, {16, 16}}, {}, configure);
  if (gemm.HasTiles(64, 64)) space.preferred.reset();
  return space;
}

bool SupportsTiled(const Gemm& gemm) {
  return gemm.engine == kTiled && ComputeType(gemm.dtype) == DType::kFloat32 &&
         IsSmallAndDeep(gemm, 128);
}

SearchSpace TiledConfigs(const Gemm& gemm) {
  constexpr int kAccumulators = 16;  // Of a thread. They all meet in shared memory.
  const int most_threads = std::min(
      {512, gemm.device.max_workgroup_size, gemm.device.shared_bytes / (4 * kAccumulators)});
  return Search(gemm, [&](int m, int n) {
    const int split_threads = m * n / kAccumulators;
    const int64_t most = std::min<int64_t>(most_threads / split_threads, gemm.k.value() / 16);
    const auto splits = static_cast<int>(std::bit_floor<uint64_t>(most));
    return Config{
        .threads = splits * split_threads, .m = m, .n = n, .split_k = splits, .prefetch = 2};
  });
}

/// It has the slots of gemm_tiled.k.
void EmitTiled(GemmWriter& writer) { kGemmTiled.emit(writer); }

/// A split's share of shared memory, in vectors of 16 bytes. It holds the operands of a pass, if
/// the template stages them, and afterwards the accumulators.
struct Layout {
  const Config& config;
  int stride =
      config.k / config.vector + 1;  ///< It is odd, which spreads eight rows over all the banks.
  int acc_stride = config.n / 4 + 2;
  int size = std::max((config.m + config.n) * stride, config.m* acc_stride);
};

template <Engine kEngine>
bool SupportsMatrix(const Gemm& gemm) {
  return gemm.engine == kEngine && gemm.has_weights && gemm.device.subgroup_size <= 64 &&
         IsSmallAndDeep(gemm, 64);
}

SearchSpace MatrixConfigs(const Gemm& gemm) {
  const device::Capabilities& device = gemm.device;
  const int most_prefetch = device.has_few_registers ? 1 : gemm.has_plain_vectors ? 3 : 2;
  return Search(gemm, [&](int m, int n) {
    if (device.has_few_registers) m = n = 16;
    Config config{.vector = gemm.MatrixVector(), .m = m, .n = n, .k = 4 * gemm.MatrixVector()};
    const int most = std::min({16, device.shared_bytes / (Layout{config}.size * kVectorBytes),
                               device.max_workgroup_size / device.subgroup_size});
    const int64_t steps = CeilDiv(gemm.k.value(), config.k);
    const int64_t passes = CeilDiv(steps, most);
    config.split_k = static_cast<int>(CeilDiv(steps, passes));
    config.threads = config.split_k * device.subgroup_size;
    config.prefetch = static_cast<int>(std::min<int64_t>(passes, most_prefetch));
    return config;
  });
}

void EmitMatrix(GemmWriter& writer) {
  const Layout layout{writer.config};
  writer.text.Set("stride", layout.stride)
      .Set("acc_stride", layout.acc_stride)
      .Set("split_size", layout.size);
  LoadLeftRows(writer);
  LoadRightAlongK(writer);
  FillEpilogue(writer);
}

}  // namespace

const GemmFamily kSplitKTiled{"split_k_tiled", "tiled", SupportsTiled, TiledConfigs, EmitTiled};
const GemmFamily kSplitKCoopmat{"split_k_coopmat", "matrix", SupportsMatrix<kCoopmat>,
                                MatrixConfigs, EmitMatrix};
const GemmFamily kSplitKMma{"split_k_mma", "matrix", SupportsMatrix<kMma>, MatrixConfigs,
                            EmitMatrix};

}  // namespace radeonml::codegen
