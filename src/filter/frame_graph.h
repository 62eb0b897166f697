// The graph that filters one tile: the networks, and what goes before and after them.
#pragma once

#include "filter/recipe.h"
#include "filter/tiled_graph.h"

namespace radeonml::filter {

/// It takes the recipe's images, and its extras are an `ExposureInput` for each layer that is
/// exposed. It has an output for each layer. The tile may be of any size, up to that of a fixed
/// network.
///
/// A temporal one takes instead each layer's colour, its gathered pack and, with a history, its
/// `kUnder`. It then also gives each layer's `kShown`, after the outputs.
TiledGraph::Blueprint FrameGraph(const Recipe& recipe);

}  // namespace radeonml::filter
