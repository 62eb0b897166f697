#include "filter/tile_grid.h"

#include <doctest/doctest.h>

#include <algorithm>
#include <cstdint>
#include <random>
#include <vector>

namespace radeonml::filter {
namespace {

TEST_CASE("tiles cover a frame once, start aligned, overlap enough, and fit") {
  std::mt19937 random(7);
  const auto between = [&](int64_t low, int64_t high) {
    return std::uniform_int_distribution(low, high)(random);
  };
  for (int trial = 0; trial < 300; ++trial) {
    CAPTURE(trial);
    Geometry geometry{.alignment = between(1, 9)};
    geometry.overlap = geometry.alignment * between(1, 3);
    const Extent frame = {between(1, 200), between(1, 200)};
    const auto bytes = static_cast<uint64_t>(between(80 * 80, 12000));
    const TileGrid grid = FitGrid(frame, geometry, bytes, [](const TileGrid& candidate) {
      return GridCost{100, static_cast<uint64_t>(candidate.Largest().Area())};
    });
    REQUIRE(100 + grid.Largest().Area() <= static_cast<int64_t>(bytes));

    const auto is_sound = [&](int64_t from, int64_t length, int64_t kept_from, int64_t kept,
                              int64_t whole) {
      return from % geometry.alignment == 0 && kept > 0 && from + length <= whole &&
             from <= std::max<int64_t>(kept_from - geometry.overlap, 0) &&
             from + length >= std::min(kept_from + kept + geometry.overlap, whole);
    };
    std::vector<int> covered(frame.Area());
    for (int64_t i = 0; i < grid.Count(); ++i) {
      const auto [source, kept, before, after] = grid[i];
      REQUIRE(grid.Extents().contains(source.extent));
      REQUIRE(is_sound(source.corner.x, source.extent.width, kept.corner.x, kept.extent.width,
                       frame.width));
      REQUIRE(is_sound(source.corner.y, source.extent.height, kept.corner.y, kept.extent.height,
                       frame.height));
      for (int64_t at = 0; at < kept.extent.Area(); ++at) {
        ++covered.at((kept.corner.y + at / kept.extent.width) * frame.width + kept.corner.x +
                     at % kept.extent.width);
      }
    }
    REQUIRE(std::ranges::count(covered, 1) == frame.Area());
  }
}

TEST_CASE("blended tiles share their overlap, and each has all of its seams' fades") {
  std::mt19937 random(7);
  const auto between = [&](int64_t low, int64_t high) {
    return std::uniform_int_distribution(low, high)(random);
  };
  for (int trial = 0; trial < 2000; ++trial) {
    CAPTURE(trial);
    const int64_t side = between(16, 90);
    const Blending blending{side, between(0, side / 2)};
    const int64_t width = between(1, 500);
    const TileGrid grid =
        FitGrid({width, 1}, {.alignment = between(1, 16), .blending = blending}, 0, {});
    const auto end = [](const Rectangle& part) { return part.corner.x + part.extent.width; };
    REQUIRE(grid[0].kept.corner.x == 0);
    REQUIRE(end(grid[grid.Count() - 1].kept) == width);
    for (int64_t i = 1; i < grid.Count(); ++i) {
      REQUIRE(grid.Extents().contains(grid[i].source.extent));
      REQUIRE(grid[i].source.extent.width <= side);
      REQUIRE(end(grid[i - 1].source) - grid[i].source.corner.x >= blending.overlap);
      REQUIRE(end(grid[i - 1].kept) - grid[i].kept.corner.x == blending.Fade());
      REQUIRE(grid[i].seams_before.x < grid[i].seams_after.x);
    }
  }
}

}  // namespace
}  // namespace radeonml::filter
