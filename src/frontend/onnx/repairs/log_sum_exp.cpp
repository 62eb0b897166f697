// Log(ReduceSum(Exp(x))) overflows where x is large, and is 0 where one term of 1 dwarfs the rest.
// ONNX's own expansion of LogSoftmax spells it so.
#include <algorithm>

#include "frontend/onnx/repairs/links.h"
#include "frontend/onnx/repairs/repairs.h"

namespace radeonml::frontend {

void RepairLogSumExp(Graph& graph) {
  if (std::ranges::none_of(graph.nodes, [](const Node& node) { return Is(node, "Log"); })) return;
  Links links(graph);
  const auto only_source = [&](const Node& node, std::string_view op) {
    const Node* source = links.Producer(node.inputs[0]);
    const bool is_alone = links.Consumers(node.inputs[0]).size() == 1;
    return source && Is(*source, op) && is_alone ? source : nullptr;
  };
  for (Node& node : graph.nodes) {
    const Node* sum = Is(node, "Log") ? only_source(node, "ReduceSum") : nullptr;
    const Node* exp = sum ? only_source(*sum, "Exp") : nullptr;
    if (!exp) continue;
    node.op = "ReduceLogSumExp";
    node.version = sum->version < 13 ? 11 : 18;  // With its axes as an attribute, or as an input.
    node.location = sum->location;               // Only its axes can be at fault.
    node.attributes = sum->attributes;
    node.inputs = sum->inputs;
    node.inputs[0] = exp->inputs[0];
  }
}

}  // namespace radeonml::frontend
