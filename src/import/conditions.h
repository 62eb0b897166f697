// What operators demand beyond their schemas. libonnx either misses these faults or assumes that
// they are absent, so they are checked before its inference runs. Each throws a `Fault`, and only
// for what is certain from the shapes that are known.
#pragma once

#include <cstddef>
#include <vector>

#include "import/fault.h"
#include "import/node_view.h"

namespace radeonml::import {

/// All conditions, for a node whose attributes and number of inputs fit its schema.
void CheckConditions(const NodeView& node, size_t output_count);

/// Its parts, each in a conditions_*.cpp of its own.
void CheckAlgorithm(const NodeView& node);
void CheckEinsum(const NodeView& node);
void CheckLayer(const NodeView& node);
void CheckSizes(const NodeView& node);
void CheckText(const NodeView& node);
/// The part that can find several faults in one node.
std::vector<Fault> AttributeValueFaults(const NodeView& node);

/// For an If, a Loop or a Scan whose subgraphs have been checked. libonnx finds these faults too,
/// but names neither value.
void CheckBodyTypes(const Node& node, const ValueTable& values);

/// Whether `word` is one of the space-separated `words`.
bool IsOneOf(std::string_view word, std::string_view words);
/// Input `input`, called `name`, must broadcast to `target` without widening it.
void CheckBroadcastsTo(const NodeView& node, size_t input, std::string_view name,
                       const std::vector<Dim>& target);

}  // namespace radeonml::import
