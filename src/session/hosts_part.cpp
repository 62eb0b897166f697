#include "session/hosts_part.h"

#include <algorithm>
#include <set>

#include "compile/boundary.h"
#include "ops/lowering.h"

namespace radeonml::session {
namespace {

ir::NodeError Refusal(ir::Origin node, std::string_view cause) {
  return {node, Status::kUnsupportedData,
          fmt::format("{}, so the run cannot be recorded or captured", cause)};
}

bool HasStrings(const graph::Value& value) {
  const graph::Type& core = compile::CoreOf(value.type);
  return core.dtype == DType::kString || (core.element && core.element->dtype == DType::kString);
}

ir::Origin FirstToTouch(const graph::CheckedModel& model, graph::ValueId id) {
  for (ir::Origin origin = 0; const graph::Node* node : ops::AllNodes(model)) {
    if (std::ranges::count(node->inputs, id) + std::ranges::count(node->outputs, id) > 0)
      return origin;
    ++origin;
  }
  return ir::kNoOrigin;
}

}  // namespace

std::optional<ir::NodeError> HostsStrings(const graph::CheckedModel& model,
                                          const compile::Signature& signature) {
  std::vector<graph::ValueId> ports = signature.outputs;
  for (const compile::Signature::Input& input : signature.inputs) ports.push_back(input.value);
  for (const graph::ValueId id : ports) {
    if (!HasStrings(model.values[id])) continue;
    return Refusal(FirstToTouch(model, id),
                   fmt::format("{:?} has strings, which stay on the host", model.values[id].name));
  }
  return std::nullopt;
}

ir::NodeError HostsStep(const compile::Step& step) {
  return Refusal(step.group.result->origin,
                 "the host computes it, in a type that the device lacks");
}

ir::NodeError HostsTurnAfter(const compile::Segment& segment) {
  if (segment.call) return Refusal(segment.node, "the application computes it on the host");
  return Refusal(segment.node, segment.read ? "it needs the host to read a value in mid-run"
                                            : "it has too many trips for one list of commands");
}

std::optional<std::string> DescribeFallback(const graph::CheckedModel& model,
                                            const compile::Plan& plan) {
  std::set<ir::Origin> origins;
  for (const compile::Step& step : plan.steps) {
    if (!step.kernel) origins.insert(step.group.result->origin);
  }
  if (origins.empty()) return std::nullopt;
  const ir::Origin first = *origins.begin();
  return fmt::format(
      "the device lacks a type, so the host computes {}{}, which is slow; `rml explain` lists the "
      "steps on the host",
      first != ir::kNoOrigin ? Describe(*ops::AllNodes(model).at(first)->location) : "an output",
      origins.size() > 1 ? " and other nodes" : "");
}

}  // namespace radeonml::session
