#pragma once

#include <span>

#include "passes/fused_group.h"

namespace radeonml::passes {

/// Where many fused groups read one tensor at different constant offsets, as the outputs of a Split
/// do, makes each offset an argument. Those that differ in nothing else then share a kernel.
void ShareOffsets(std::span<FusedGroup> groups);

}  // namespace radeonml::passes
