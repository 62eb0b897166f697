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

Engine EngineFor(DType dtype, const Target& target) {
  constexpr int kMatrixSharedBytes = 32768;
  if (target.schedule == Schedule::kLanes) return kLanes;
  if (target.schedule != Schedule::kMatrix || dtype != DType::kFloat16 ||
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

/// It goes by the index arithmetic alone, so any padding, resizing or joining may be fused in.
std::optional<Stencil> FindStencil(const passes::Gemm& definition) {
  constexpr int64_t kMostTaps = 25;
  const int outer = definition.m.Rank() - 2;
  if (definition.attention || outer < 0 || definition.k.Rank() != 3) return std::nullopt;
  const Index position = definition.m.From(outer);
  const Shape taps = Extents(definition.k.Slice(0, 2));
  if (taps.symbolic() || taps.Count() > kMostTaps) return std::nullopt;
  // A window has at most four rows, so one with two axes is 2 x 2.
  if (definition.window.Rank() == 1) return std::nullopt;
  const int pooled = definition.window.empty() ? 1 : 2;

  const Shape output = {Extents(position)[0] * pooled, Extents(position)[1] * pooled};
  const Index pixel = Variables({output[0] + taps[0] - 1, output[1] + taps[1] - 1});
  Index tap;
  for (int axis = 0; axis < 2; ++axis) {
    const Expr in_window = pooled == 1 ? IndexLiteral(0) : definition.window[axis];
    tap.push_back(pixel[axis] - position[axis] * pooled - in_window);
  }
  const Expr left = Substitute(definition.left, definition.k.Slice(0, 2), tap);
  // If only the pixel matters, the output's own position has now cancelled out.
  if (!UsedBy(left, position.Joined(definition.window)).empty()) return std::nullopt;
  return Stencil{.images = Extents(definition.m.Slice(0, outer)).Count(),
                 .height = output[0],
                 .width = output[1],
                 .taps_down = static_cast<int>(taps[0].value()),
                 .taps_across = static_cast<int>(taps[1].value()),
                 .pooled = pooled,
                 .y = pixel[0],
                 .x = pixel[1],
                 .left = left};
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
      engine(EngineFor(dtype, target)),
      is_open_image(definition.k.Rank() > 1 &&
                    std::ranges::count_if(Extents(definition.m), &Size::symbolic) > 1),
      has_plain_vectors(KnownDivisor(channels.expr()) % kVec8 == 0 &&
                        Find(definition.left, Computes).empty()),
      has_weights(HasWeights(definition, rows)),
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

SearchSpace Gemm::Search(Tiles liked, Tiles others,
                         const std::function<std::optional<Config>(int, int)>& configure) const {
  SearchSpace space;
  const auto add = [&](Tiles tiles) {
    for (const auto& [height, widest] : tiles) {
      if (const auto config = configure(height, widest)) space.others.push_back(*config);
    }
  };
  add(liked);
  for (const Config& config : space.others) {
    space.preferred = config;
    if (&config == &space.others.back() || HasTiles(config.m, config.n)) break;
  }
  add(others);
  return space;
}

}  // namespace radeonml::codegen
