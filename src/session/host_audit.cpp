#include "session/host_audit.h"

#include <algorithm>
#include <variant>

namespace radeonml::session {
namespace {

bool DeviceLacks(const graph::Type& type, const device::Capabilities& capabilities) {
  if (type.element) return DeviceLacks(*type.element, capabilities);
  return !capabilities.float64 &&
         (type.dtype == DType::kFloat64 || type.dtype == DType::kComplex128);
}

/// Whether `predicate` holds for some node of a graph or of its subgraphs.
template <typename Predicate>
bool AnyNode(const graph::Graph& graph, const Predicate& predicate) {
  return std::ranges::any_of(graph.nodes, [&](const graph::Node& node) {
    return predicate(node) || std::ranges::any_of(node.attributes, [&](const auto& attribute) {
             const auto* subgraph = std::get_if<graph::Subgraph>(&attribute.second);
             return subgraph != nullptr && AnyNode(**subgraph, predicate);
           });
  });
}

}  // namespace

bool IsNeedlesslyOnHost(const StepSummary& step, const graph::CheckedModel& model,
                        const Context& context) {
  if (step.kernel || !context.runtime().has_kernels()) return false;
  const auto lacked = [&](graph::ValueId id) {
    return id != graph::kNoValue &&
           DeviceLacks(model.values[id].type, context.target().capabilities);
  };
  return !AnyNode(model.graph, [&](const graph::Node& node) {
    return std::ranges::count(step.nodes, node.location) > 0 &&
           (std::ranges::any_of(node.inputs, lacked) || std::ranges::any_of(node.outputs, lacked));
  });
}

}  // namespace radeonml::session
