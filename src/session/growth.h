// States that only grow at their end, as the cache of a decoder does. Such a state lies as a stack,
// with the growing axis first, so that a run writes its new rows and moves nothing else.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "compile/signature.h"
#include "graph/graph.h"

namespace radeonml::session {

/// How `output` is `input` followed by something else, if the graph shows that it is.
std::optional<compile::Signature::Growth> GrowthOf(const graph::CheckedModel& model,
                                                   graph::ValueId output, graph::ValueId input);

/// The elements of a row-major tensor, as a stack along that axis.
std::vector<std::byte> AsStack(std::span<const std::byte> dense, DType dtype, const Dims& dims,
                               int axis);

}  // namespace radeonml::session
