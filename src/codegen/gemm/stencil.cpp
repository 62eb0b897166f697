#include "codegen/gemm/stencil.h"

#include <algorithm>
#include <cmath>

#include "ir/guards.h"
#include "ir/interpreter.h"
#include "ir/polynomial.h"
#include "ir/rounding.h"
#include "ir/traverse.h"

namespace radeonml::codegen {
namespace {

using namespace ir;

Band Part(const Band& whole, int64_t start, int64_t count) {
  const Expr channel = Variable(count);
  const Expr left = Substitute(whole.left, {whole.channel}, {start + channel});
  return {start, count, whole.y, whole.x, channel, left};
}

/// Halves each bound `0 <= 2 * a + size`. That makes a guard of the size's parity.
Expr WithHalvedBounds(const Expr& root) {
  return Rewriter([](const Expr& x, Rewriter&) -> std::optional<Expr> {
    if (x.op() != Op::kLessEqual || x.arg(1).dtype() != DType::kIndex) return std::nullopt;
    Polynomial varying{.terms = Polynomial::Of(x.arg(1)).terms};
    std::erase_if(varying.terms, [](const Term& term) { return term.ToExpr().IsUniform(); });
    if (KnownDivisor(varying.ToExpr()) % 2 != 0) return x;
    const Expr size = x.arg(1) - varying.ToExpr();
    return varying.ToExpr() / 2 + (size - (Holds(size % 2 == 0) ? 0 : 1)) / 2 >= 0;
  })(root);
}

/// The band at half the resolution, if that loses nothing.
std::optional<Band> Halved(Band band, const Stencil& stencil) {
  const Index block = Variables({stencil.height / 2 + 2, stencil.width / 2 + 2});
  std::vector<Expr> corners;
  for (const int corner : {0, 1, 2, 3}) {
    const Index pixel = {2 * block[0] - corner / 2, 2 * block[1] - corner % 2};
    corners.push_back(Substitute(band.left, {band.y, band.x}, pixel));
    // The loads are compared first, since that makes no guard.
    if (!std::ranges::equal(Loads(corners.back()), Loads(corners.front()), &Expr::Is)) return {};
  }
  band.left = WithHalvedBounds(corners.front());
  const auto is_same = [&](const Expr& corner) { return WithHalvedBounds(corner).Is(band.left); };
  if (!std::ranges::all_of(corners, is_same)) return std::nullopt;
  band.y = block[0];
  band.x = block[1];
  return band;
}

/// Whether the sum of any four weights is sure to fit float16.
bool CanAdd(const Expr& weight) {
  constexpr double kLargest = 65504.0 / 4;
  const auto computes = [](const Expr& x) {
    return x->reads && x.op() != Op::kLoad && !KeepsValue(x);
  };
  const auto is_small = [](const Tensor& weights) {
    return std::ranges::all_of(Interpret(weights).ToFloats(),
                               [](double value) { return std::abs(value) <= kLargest; });
  };
  return weight->reads && Find(weight, computes).empty() &&
         std::ranges::all_of(Operands(weight), is_small);
}

}  // namespace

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
  return Stencil{
      .images = Extents(definition.m.Slice(0, outer)).Count(),
      .height = output[0],
      .width = output[1],
      .taps_down = static_cast<int>(taps[0].value()),
      .taps_across = static_cast<int>(taps[1].value()),
      .pooled = pooled,
      .image = {0, Extents(definition.k).back(), pixel[0], pixel[1], definition.k.back(), left}};
}

std::optional<Enlargement> FindEnlargement(const passes::Gemm& definition, const Stencil& stencil,
                                           int granule) {
  if (stencil.taps_down != 3 || stencil.taps_across != 3 || stencil.pooled != 1) return {};
  const int64_t channels = stencil.image.count.value();
  const auto part = [&](int64_t start, int64_t end) {
    return Part(stencil.image, start, std::min(end, channels) - start);
  };
  const auto is_repeated = [&](int64_t start) {
    return Halved(part(start, start + granule), stencil).has_value();
  };
  const bool is_first = is_repeated(0);
  if (!is_first && !is_repeated((channels - 1) / granule * granule)) return std::nullopt;
  int64_t border = granule;
  while (border < channels && is_repeated(border) == is_first) border += granule;

  const Band first = part(0, border);
  const Band second = border < channels ? part(border, channels) : Band{.start = channels};
  const std::optional<Band> repeated = Halved(is_first ? first : second, stencil);
  if (!repeated || !CanAdd(definition.right)) return std::nullopt;
  return Enlargement{*repeated, is_first ? second : first};
}

}  // namespace radeonml::codegen
