#include "filter/tile_grid.h"

#include <algorithm>
#include <optional>

#include "base/error.h"
#include "filter/exposure.h"

namespace radeonml::filter {
namespace {

/// The shortest side that leaves room for one bin of the exposure meter.
int64_t ShortestSide(const Geometry& geometry) {
  return 2 * geometry.overlap + RoundUp(kBinSide, geometry.alignment);
}

/// The grid with the least work whose tiles have at most `area` pixels.
std::optional<TileGrid> WithinArea(const Extent& frame, const Geometry& geometry, int64_t area) {
  const int64_t shortest = ShortestSide(geometry);
  std::optional<TileGrid> best;
  for (int64_t height = shortest; height < std::max(frame.height, shortest) + geometry.alignment;
       height += geometry.alignment) {
    const int64_t width = area / std::min(height, frame.height);
    if (width < std::min(shortest, frame.width)) break;
    const TileGrid grid(frame, {width, height}, geometry);
    if (!best || grid.Work() < best->Work()) best = grid;
  }
  return best;
}

}  // namespace

TileGrid::Axis::Axis(int64_t whole, int64_t longest, const Geometry& geometry)
    : length(whole), side(whole), alignment(geometry.alignment) {
  if (length <= longest) return;
  const int64_t shared = geometry.blending ? geometry.blending->overlap : 2 * geometry.overlap;
  // Seams hide what aligning the tiles would, so that is not worth many more of them.
  if (geometry.blending && 4 * alignment > longest - shared) alignment = 1;
  const int64_t longest_step = (longest - shared) / alignment * alignment;
  Expect(longest_step > 0, "a tile that is larger than its overlap");
  if (geometry.blending) {
    side = longest;
    span = length - side;
    count = 1 + CeilDiv(span, longest_step);
    return;
  }
  const int64_t inner = length - shared;
  int64_t step = RoundUp(CeilDiv(inner, CeilDiv(inner, longest_step)), alignment);
  step = std::max(step, std::min(longest_step, RoundUp(kBinSide, alignment)));
  side = step + shared;
  count = CeilDiv(inner, step);
  span = (count - 1) * step;
}

int64_t TileGrid::Axis::SourceFrom(int64_t index) const {
  return index == 0 ? 0 : RoundUp(CeilDiv(index * span, count - 1), alignment);
}

int64_t TileGrid::Axis::SourceLength(int64_t index) const {
  return std::min(side, length - SourceFrom(index));
}

int64_t TileGrid::Axis::Seam(int64_t index) const {
  if (index == 0 || index == count) return index == 0 ? -kMaxSide : length + kMaxSide;
  return (SourceFrom(index - 1) + side + SourceFrom(index)) / 2;
}

TileGrid::TileGrid(const Extent& frame, const Extent& largest, const Geometry& geometry)
    : across_(frame.width, largest.width, geometry),
      down_(frame.height, largest.height, geometry),
      fade_(geometry.blending ? geometry.blending->Fade() : 0) {}

Tile TileGrid::operator[](int64_t index) const {
  const int64_t i = index % across_.count;
  const int64_t j = index / across_.count;
  const Rectangle source = {{across_.SourceFrom(i), down_.SourceFrom(j)},
                            {across_.SourceLength(i), down_.SourceLength(j)}};
  const Point before = {across_.Seam(i), down_.Seam(j)};
  const Point after = {across_.Seam(i + 1), down_.Seam(j + 1)};
  const Rectangle faded = {before - Point{fade_ / 2, fade_ / 2},
                           {after.x - before.x + fade_, after.y - before.y + fade_}};
  return {source, Intersection(faded, source), before, after};
}

std::set<Extent> TileGrid::Extents() const {
  const Extent first = Largest();
  const Extent last = (*this)[Count() - 1].source.extent;
  return {first, last, {first.width, last.height}, {last.width, first.height}};
}

int64_t TileGrid::Work() const {
  const auto total = [](const Axis& axis) {
    return (axis.count - 1) * axis.side + axis.SourceLength(axis.count - 1);
  };
  return total(across_) * total(down_);
}

std::vector<Piece> PiecesOf(const TileGrid& grid, const Point& origin, const Rectangle& region,
                            int64_t scale) {
  std::vector<Piece> pieces;
  for (int64_t t = 0; t < grid.Count(); ++t) {
    const Tile tile = grid[t];
    const Rectangle source = {origin + tile.source.corner, tile.source.extent};
    const Rectangle kept = Intersection({origin + tile.kept.corner, tile.kept.extent}, region);
    const auto within = [&](const Rectangle& whole) {
      return Rectangle{kept.corner - whole.corner, kept.extent} * scale;
    };
    if (kept.extent.Area() > 0) pieces.push_back({tile, source, within(source), within(region)});
  }
  return pieces;
}

Rectangle Surroundings(const Rectangle& region, const Extent& frame, const Geometry& geometry) {
  if (!geometry.untileable.empty() || geometry.blending) return {{}, frame};
  // The exposure meter reads the frame in pieces of a tile's size, which must hold a bin.
  const int64_t reach = RoundUp(std::max(geometry.overlap, kBinSide), geometry.alignment);
  const auto first = [&](int64_t at) { return at - at % geometry.alignment - reach; };
  const auto length = [&](int64_t at, int64_t size) {
    return RoundUp(at + size, geometry.alignment) + reach - first(at);
  };
  const auto& [corner, extent] = region;
  return Intersection({{first(corner.x), first(corner.y)},
                       {length(corner.x, extent.width), length(corner.y, extent.height)}},
                      {{}, frame});
}

TileGrid FitGrid(const Extent& frame, const Geometry& geometry, uint64_t bytes,
                 const std::function<GridCost(const TileGrid&)>& cost) {
  const Extent largest = geometry.fixed.value_or(frame);
  if (geometry.blending) {
    const int64_t side = geometry.blending->side;
    return {frame, {std::min(side, largest.width), std::min(side, largest.height)}, geometry};
  }
  const bool is_too_large = frame.width > largest.width || frame.height > largest.height;
  const bool can_tile = geometry.untileable.empty() &&
                        (!geometry.fixed || std::min(largest.width, largest.height) >= kBinSide);
  if (is_too_large && !can_tile) {
    Fail(Status::kUnsupportedData,
         "the frame is {}x{}, but the model works only at {}x{}, and cannot run in exact tiles: "
         "{}. {}",
         frame.width, frame.height, largest.width, largest.height,
         geometry.untileable.empty() ? "it is too small" : geometry.untileable, kBlendingAdvice);
  }
  TileGrid grid(frame, largest, geometry);
  if (geometry.fixed || !can_tile) return grid;
  for (GridCost known = cost(grid); known.Total() > bytes; known = cost(grid)) {
    constexpr double kCaution = 0.99;
    const double share = static_cast<double>(bytes - std::min(bytes, known.fixed_bytes)) /
                         static_cast<double>(known.tile_bytes);
    const auto area =
        static_cast<int64_t>(static_cast<double>(grid.Largest().Area()) * share * kCaution);
    const std::optional<TileGrid> smaller = WithinArea(frame, geometry, area);
    if (!smaller) return {frame, {ShortestSide(geometry), ShortestSide(geometry)}, geometry};
    grid = *smaller;
  }
  return grid;
}

}  // namespace radeonml::filter
