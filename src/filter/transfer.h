// Encodes HDR colour for a network, and decodes the result. A network handles only positive light
// of a limited range, so the rest bypasses it and is added back afterwards.
#pragma once

#include <cstdint>
#include <functional>

#include "filter/color.h"
#include "filter/transfer_function.h"

namespace radeonml::filter {

/// Runs a network on encoded colour. The result is encoded too, and is never negative.
using NetworkCall = std::function<Term(Term)>;

/// These take and give exposed linear RGB, of any sign and brightness.
Term DenoisedLight(Term light, TransferFunction curve, const NetworkCall& network);
/// It reads one pixel further than the network does.
Term UpscaledLight(Term light, int64_t scale, TransferFunction curve, const NetworkCall& network);
/// As Open Image Denoise does it, where nothing bypasses the network. Negative light is dropped.
Term ClampedLight(Term light, TransferFunction curve, const NetworkCall& network);

}  // namespace radeonml::filter
