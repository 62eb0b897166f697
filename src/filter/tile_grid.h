// Cutting a frame into tiles that overlap.
#pragma once

#include <cstdint>
#include <functional>
#include <set>
#include <vector>

#include "filter/geometry.h"
#include "filter/image.h"

namespace radeonml::filter {

struct Tile {
  Rectangle source;  ///< What it reads of the frame.
  Rectangle kept;    ///< The part of the frame for which its result is right.
  /// Where blended tiles give way to each other. At the frame's edges they lie far outside it.
  Point seams_before;
  Point seams_after;
};

class TileGrid {
 public:
  /// Uses the fewest tiles that are no larger than `largest`, and makes them as small as it can.
  /// Blended tiles keep that size, and overlap more instead.
  TileGrid(const Extent& frame, const Extent& largest, const Geometry& geometry);

  int64_t Count() const { return across_.count * down_.count; }
  Tile operator[](int64_t index) const;
  /// No tile is wider or higher than the first.
  Extent Largest() const { return (*this)[0].source.extent; }
  std::set<Extent> Extents() const;
  /// The pixels of all tiles together.
  int64_t Work() const;

 private:
  struct Axis {
    Axis(int64_t whole, int64_t longest, const Geometry& geometry);
    int64_t SourceFrom(int64_t index) const;
    int64_t SourceLength(int64_t index) const;
    /// The one before this tile.
    int64_t Seam(int64_t index) const;

    int64_t length;
    int64_t side;
    int64_t count = 1;
    int64_t span = 0;  ///< From the first tile's start to the last one's, before alignment.
    int64_t alignment;
  };

  Axis across_;
  Axis down_;
  int64_t fade_;
};

/// A tile that has a share in a region of the output.
struct Piece {
  Tile tile;
  Rectangle source;  ///< In the input.
  Rectangle kept;    ///< That share, in the tile's result.
  Rectangle target;  ///< The same, in the region's result.
};

/// The grid starts at `origin` of the input, and results are `scale` times as large.
std::vector<Piece> PiecesOf(const TileGrid& grid, const Point& origin, const Rectangle& region,
                            int64_t scale);

/// The part of a frame that decides the result in `region`. It starts at an aligned pixel, so
/// filtering it alone gives that result.
Rectangle Surroundings(const Rectangle& region, const Extent& frame, const Geometry& geometry);

/// Ends the message about a frame that its network cannot take in exact tiles.
constexpr const char* kBlendingAdvice =
    "Any model runs in blended tiles: set tile_size, or give rml --tile N";

/// The device memory that a grid needs.
struct GridCost {
  uint64_t fixed_bytes = 0;
  uint64_t tile_bytes = 0;  ///< These grow with a tile's area.

  void operator+=(const GridCost& other) {
    fixed_bytes += other.fixed_bytes;
    tile_bytes += other.tile_bytes;
  }
  uint64_t Total() const { return fixed_bytes + tile_bytes; }
};

/// The grid with the least work among those that take at most `bytes`, or else the one that takes
/// least. Throws if the frame is larger than an untileable network's only size.
TileGrid FitGrid(const Extent& frame, const Geometry& geometry, uint64_t bytes,
                 const std::function<GridCost(const TileGrid&)>& cost);

}  // namespace radeonml::filter
