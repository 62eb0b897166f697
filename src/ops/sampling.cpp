// Sampling an image at a grid of places, whose coordinates run from -1 to 1 with x first.

#include <cmath>
#include <functional>

#include "ops/common.h"
#include "ops/complex.h"
#include "ops/indices.h"
#include "ops/maths.h"
#include "ops/registry.h"

namespace radeonml::ops {
namespace {

/// One axis of the image that GridSample reads. Places along it are floats, in pixels.
class SampledAxis {
 public:
  SampledAxis(const Node& node, const Size& extent)
      : extent_(extent),
        padding_(node.OneOf("padding_mode", {"zeros", "border", "reflection"})),
        margin_(node.Flag("align_corners") ? 0 : 0.5),
        span_(node.Flag("align_corners") ? extent - 1 : extent) {}

  Expr Place(const Expr& coordinate) const {
    Expr place = (coordinate + 1) * span_ * 0.5 - margin_;
    if (padding_ != "border") return place;
    return Select(Abs(coordinate) > 1, Clamp(place, 0, extent_ - 1), place);
  }

  /// The pixel that stands in for a whole place.
  Expr Pixel(const Expr& place) const {
    if (padding_ != "reflection") return ToIndex(place, extent_);
    const Expr wrapped = Abs(place + margin_) % (span_ * 2);
    return ToIndex(span_ - Abs(wrapped - span_) - margin_, extent_);
  }

  Expr HasPixel(const Expr& place) const {
    return padding_ == "zeros" ? IsWithin(place, extent_) : Bool(true);
  }

 private:
  Size extent_;
  std::string_view padding_;
  double margin_;  ///< From the centre of the first pixel back to the coordinate -1.
  Size span_;      ///< From the coordinate -1 to 1.
};

/// How many pixels are read along each axis. Opset 16 has the longer names.
int TapCount(const Node& node) {
  const std::string_view mode =
      node.OneOf("mode", {"linear", "bilinear", "nearest", "cubic", "bicubic"});
  if (mode == "nearest") return 1;
  return mode.ends_with("linear") ? 2 : 4;
}

/// A few taps are spelt out, so that those in a row or a column share its weight and its index.
Expr SumOfTaps(int rank, int taps, const std::function<Expr(const Index&)>& term) {
  const Shape window(rank, Size(taps));
  if (taps == 1 || std::pow(taps, rank) > 16) return Reduce(Op::kAdd, window, term);
  const std::function<Expr(const Index&)> sum_after = [&](const Index& first) {
    if (std::ssize(first) == rank) return term(first);
    Expr sum = sum_after(first.Joined({IndexLiteral(0)}));
    for (int tap = 1; tap < taps; ++tap) sum = sum + sum_after(first.Joined({IndexLiteral(tap)}));
    return sum;
  };
  return sum_after({});
}

Tensor GridSample(const Node& node) {
  const Tensor& x = node.Input(0);
  const Tensor& grid = node.Input(1);
  const int rank = x.Rank() - 2;
  constexpr int kHighestRank = 8;  // The taps grow exponentially with it.
  node.Require(rank >= 1 && rank <= kHighestRank, "the input needs 1 to {} spatial axes",
               kHighestRank);
  node.Require(grid.Rank() == x.Rank() && grid.Dim(0) == x.Dim(0) && grid.shape().back() == rank,
               "the grid needs the input's rank and batch, and {} coordinates for each place",
               rank);
  const Shape shape = x.shape().Slice(0, 2).Joined(grid.shape().Slice(1, 1 + rank));
  RequireTargets(node, shape, x.shape().From(2));
  const int taps = TapCount(node);
  node.Require(taps == 1 || node.InputType(0) != DType::kString, "strings cannot be interpolated");
  const DType real = RealType(x.dtype());

  const Tensor y = Map(shape, [&](const Index& at) {
    return SumOfTaps(rank, taps, [&](const Index& tap) {
      Index source = at.Slice(0, 2);
      Expr has_pixel = Bool(true);
      Expr weight = Literal(real, 1);
      for (int i = 0; i < rank; ++i) {
        const SampledAxis axis(node, x.Dim(2 + i));
        const Expr place =
            axis.Place(Widen(grid[at.Without(1).Joined({IndexLiteral(rank - 1 - i)})]));
        const Expr whole = taps == 1 ? Round(place) : Floor(place) + (tap[i] + 1 - taps / 2);
        source.push_back(axis.Pixel(whole));
        has_pixel = has_pixel && axis.HasPixel(whole);
        const Expr distance = Cast(place - whole, real);
        if (taps > 1) {
          weight = weight * (taps == 2 ? LinearWeight(distance) : CubicWeight(distance, -0.75));
        }
      }
      return Select(has_pixel, taps == 1 ? x[source] : weight * Real(x[source]), 0);
    });
  });
  return Narrowed(y, x.dtype());
}

Tensor AffineGrid(const Node& node) {
  const Tensor& theta = node.Input(0);
  const Shape size = CheckedShape(node, node.HostSizes(1));
  const int rank = size.Rank() - 2;
  node.Require(rank == 2 || rank == 3, "the size needs 4 or 5 values, and has {}", size.Rank());
  node.Require(theta.shape() == Shape{size[0], rank, rank + 1},
               "theta needs the shape [{}, {}, {}]", size[0], rank, rank + 1);
  return Map(size.Without(1).Joined({rank}), [&](const Index& at) {
    const auto entry = [&](int column) { return theta[{at[0], at.back(), IndexLiteral(column)}]; };
    Expr coordinate = entry(rank);
    for (int column = 0; column < rank; ++column) {
      const Size& extent = size[rank + 1 - column];
      const Size span = node.Flag("align_corners") ? Max(extent - 1, 1) : extent;
      coordinate = coordinate + entry(column) * (2 * at[rank - column] + 1 - extent) / span;
    }
    return coordinate;
  });
}

}  // namespace

Family SamplingOperators() {
  return {{"AffineGrid", AffineGrid},
          {"GridSample", [](const Node& node) { return ByParts(node, GridSample); }}};
}

}  // namespace radeonml::ops
