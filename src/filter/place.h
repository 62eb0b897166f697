// Tells a graph where its tile lies, so that one program serves all tiles.
#pragma once

#include <array>
#include <cstdint>

#include "filter/color.h"
#include "filter/tile_grid.h"

namespace radeonml::filter {

/// For x and then y: the tile's first pixel, and its seams before and after, from that pixel.
using PlaceWords = std::array<float, 6>;

PlaceWords WordsOf(const Tile& tile);
Term PlaceInput(frontend::Builder& builder);

/// The centre of each pixel of `tile` in the frame: [1, height, width, 2], with x first.
Term Centres(Term place, Term tile);

/// Fades a tile's result into what the tiles before it have `written`, row by row. In the end each
/// pixel has the weighted mean of its tiles. `fade` is the width of a seam, before enlarging.
Term Blended(Term result, Term written, Term place, int64_t fade, int64_t scale);

}  // namespace radeonml::filter
