#pragma once

#include "runtime/context.h"

namespace radeonml::runtime {

/// Whether the device's matrix units give exact answers to a product of each form of tile.
bool MultipliesRightly(Context& context);

}  // namespace radeonml::runtime
