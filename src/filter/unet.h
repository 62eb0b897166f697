#pragma once

#include "filter/tza.h"
#include "import/graph.h"

namespace radeonml::filter {

/// Open Image Denoise's network, in the size that the weights are for. It computes in `dtype`.
/// Throws `kBadModel`.
import::CheckedModel UNet(const Weights& weights, DType dtype);

}  // namespace radeonml::filter
