#include "codegen/gemm/gemm.h"

#include <algorithm>
#include <cmath>

#include "ir/polynomial.h"
#include "ir/traverse.h"

namespace radeonml::codegen {
namespace {

using namespace ir;

/// An attention takes narrow operands only if both of its GEMMs do.
DType OperandType(const passes::Gemm& definition) {
  const DType own = definition.right.dtype();
  return !definition.attention || definition.attention->query.dtype() == own ? own
                                                                             : DType::kFloat32;
}

bool FitsMatrixUnits(const passes::Gemm& definition, const Target& target) {
  const DType dtype = OperandType(definition);
  if (dtype == DType::kFloat16) return true;
  const bool is_tf32 = dtype == DType::kFloat32 && target.tf32_operands && !definition.attention;
  return target.capabilities.matrix->has_other_operands &&
         (dtype == DType::kBFloat16 || is_tf32 || definition.is_of_bytes);
}

Engine EngineFor(const passes::Gemm& definition, const Target& target) {
  constexpr int kMatrixSharedBytes = 32768;
  if (target.schedule == Schedule::kLanes) return kLanes;
  if (target.schedule != Schedule::kMatrix || !FitsMatrixUnits(definition, target) ||
      target.capabilities.shared_bytes < kMatrixSharedBytes) {
    return kTiled;
  }
  return target.capabilities.matrix->is_mma ? kMma : kCoopmat;
}

bool Computes(const Expr& x) { return x->reads && x.op() != Op::kLoad && x.op() != Op::kIf; }

bool HasWeights(const passes::Gemm& definition, const Index& rows) {
  const Expr& right = definition.right;
  const Shape shape = Extents(definition.batch.Joined(definition.n).Joined(definition.k));
  return !shape.symbolic() && !right->symbolic && UsedBy(right, rows).empty() &&
         std::ranges::all_of(Operands(right), passes::IsFolded) && !passes::UnpacksWeights(right);
}

/// What a size counts as. A symbolic one has three specialisations, which bounds a kernel's texts.
double Typical(const Size& size) {
  if (!size.symbolic()) return static_cast<double>(size.value());
  return size <= 256 ? 128 : size <= 2048 ? 1024 : 1 << 20;
}

}  // namespace

Gemm::Gemm(const passes::FusedGroup& fused, const Target& target)
    : group(fused),
      device(target.capabilities),
      dtype(OperandType(definition)),
      engine(EngineFor(definition, target)),
      is_open_image(definition.k.Rank() > 1 &&
                    std::ranges::count_if(Extents(definition.m), &Size::symbolic) > 1),
      has_plain_vectors(KnownDivisor(channels.expr()) % MatrixVector() == 0 &&
                        Find(definition.left, Computes).empty()),
      has_weights(HasWeights(definition, rows)),
      may_accumulate_in_float16(target.float16_accumulators && dtype == DType::kFloat16 &&
                                device.matrix && device.matrix->has_float16_accumulators),
      stencil(target.schedule == Schedule::kMatrix ? FindStencil(definition) : std::nullopt) {}

Shape Gemm::PaddedK(int multiple) const {
  const Shape extents = Extents(definition.k);
  return extents.With(extents.Rank() - 1, CeilDiv(extents.back(), multiple) * multiple);
}

int Gemm::EvenWidth(int widest, int multiple) const {
  if (n.symbolic()) return static_cast<int>(RoundUp(widest / 2, multiple));
  const int64_t tiles = CeilDiv(n.value(), widest);
  return static_cast<int>(RoundUp(CeilDiv(n.value(), tiles), multiple));
}

bool Gemm::HasTiles(int tile_m, int tile_n, int count) const {
  if (is_open_image) return true;
  const double tiles = std::ceil(Typical(m) / tile_m) * std::ceil(Typical(n) / tile_n);
  return Typical(batch) * tiles >= count;
}

SearchSpace Gemm::Choose(std::vector<Config> liked, const std::vector<Config>& others) const {
  SearchSpace space{.others = std::move(liked)};
  for (const Config& config : space.others) {
    space.preferred = config;
    if (&config == &space.others.back() || HasTiles(config.m, config.n)) break;
  }
  space.others.insert(space.others.end(), others.begin(), others.end());
  return space;
}

SearchSpace Gemm::Search(Tiles liked, Tiles others,
                         const std::function<std::optional<Config>(int, int)>& configure) const {
  const auto configured = [&](Tiles tiles) {
    std::vector<Config> configs;
    for (const auto& [height, widest] : tiles) {
      if (const auto config = configure(height, widest)) configs.push_back(*config);
    }
    return configs;
  };
  return Choose(configured(liked), configured(others));
}

}  // namespace radeonml::codegen
