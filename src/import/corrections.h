#pragma once

#include <span>

#include "import/node_view.h"

namespace radeonml::import {

/// Mends the few sizes that libonnx infers otherwise than the operator computes them. Left alone,
/// they would make faults of later nodes that have none.
void CorrectSizes(const NodeView& node, std::span<Type> outputs);

}  // namespace radeonml::import
