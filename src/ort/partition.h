#pragma once

#include <functional>
#include <vector>

#include "ort/boundary.h"

namespace radeonml::ort {

/// Puts the nodes that we `can_run` in as few groups as can each run in one piece. A sequence, an
/// optional or a map stays inside a group, since ONNX Runtime passes a provider only tensors.
std::vector<std::vector<const OrtNode*>> Partition(
    Ort::ConstGraph graph, const std::function<bool(Ort::ConstNode)>& can_run);

}  // namespace radeonml::ort
