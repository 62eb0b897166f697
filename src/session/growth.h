// States that only grow at their end, as the cache of a decoder does. Such a state lies as a stack,
// with the growing axis first, so that a run writes its new rows and moves nothing else.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "graph/graph.h"

namespace radeonml::session {

/// The axis along which `output` is `input` followed by something else, if the graph shows that.
std::optional<int> GrowthAxis(const graph::CheckedModel& model, graph::ValueId output,
                              graph::ValueId input);

/// The elements of a row-major tensor, as a stack along that axis.
std::vector<std::byte> AsStack(std::span<const std::byte> dense, DType dtype, const Dims& dims,
                               int axis);

}  // namespace radeonml::session
