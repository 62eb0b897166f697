#include "codegen/stencil.h"

#include "ir/traverse.h"

namespace radeonml::codegen {

using namespace ir;

std::optional<Stencil> FindStencil(const passes::Product& product) {
  constexpr int64_t kMostTaps = 25;
  const int outer = product.rows.Rank() - 2;
  if (product.attention || outer < 0 || product.depth.Rank() != 3) return std::nullopt;
  const Index position = product.rows.From(outer);
  const Shape taps = Extents(product.depth.Slice(0, 2));
  if (taps.marked() || taps.Count() > kMostTaps) return std::nullopt;
  // A window has at most four rows, so one with two axes is 2 x 2.
  if (product.window.Rank() == 1) return std::nullopt;
  const int pooled = product.window.empty() ? 1 : 2;

  const Shape sums = {Extents(position)[0] * pooled, Extents(position)[1] * pooled};
  const Index pixel = Variables({sums[0] + taps[0] - 1, sums[1] + taps[1] - 1});
  Index tap;
  for (int axis = 0; axis < 2; ++axis) {
    const Expr in_window = pooled == 1 ? IndexLiteral(0) : product.window[axis];
    tap.push_back(pixel[axis] - position[axis] * pooled - in_window);
  }
  const Expr left = Substitute(product.left, product.depth.Slice(0, 2), tap);
  // If only the pixel matters, the sum's own position has now cancelled out.
  if (!UsedBy(left, position.Joined(product.window)).empty()) return std::nullopt;
  return Stencil{.images = Extents(product.rows.Slice(0, outer)).Count(),
                 .height = sums[0],
                 .width = sums[1],
                 .taps_down = static_cast<int>(taps[0].value()),
                 .taps_across = static_cast<int>(taps[1].value()),
                 .pooled = pooled,
                 .y = pixel[0],
                 .x = pixel[1],
                 .left = left};
}

}  // namespace radeonml::codegen
