// The graph that filters one tile: the networks, and what goes before and after them.
#pragma once

#include "filter/recipe.h"

namespace radeonml::filter {

/// Its inputs are the recipe's images, and then an `ExposureInput` for each layer that is exposed.
/// It has an output for each layer. The tile may be of any size, up to that of a fixed network.
graph::CheckedModel FrameGraph(const Recipe& recipe);

}  // namespace radeonml::filter
