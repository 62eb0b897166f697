// Conditions on the types that the subgraphs of If, Loop and Scan give.
#include <algorithm>
#include <variant>

#include "import/conditions.h"
#include "import/text.h"

namespace radeonml::import {
namespace {

const Graph* BodyOf(const Node& node, std::string_view name) {
  const auto found = node.attributes.find(name);
  const auto* body =
      found == node.attributes.end() ? nullptr : std::get_if<Subgraph>(&found->second);
  return body ? body->get() : nullptr;
}

std::string Typed(const Value& value) {
  return fmt::format("{}, {}", Quote(value.name), Describe(value.type));
}

void CheckBranches(const Graph& first, const Graph& second, const ValueTable& values) {
  for (size_t i = 0; i < std::min(first.outputs.size(), second.outputs.size()); ++i) {
    const Value& a = values[first.outputs[i]];
    const Value& b = values[second.outputs[i]];
    if (!ElementsConflict(a.type, b.type)) continue;
    throw Fault(codes::kTypeMismatch, fmt::format("its branches give output {} different types", i),
                {"then_branch gives " + Typed(a), "else_branch gives " + Typed(b)});
  }
}

void CheckStates(const Node& node, const Graph& body, const ValueTable& values) {
  const bool is_loop = node.op == "Loop";
  const int64_t first_input = is_loop ? 2 : node.version < 9 ? 1 : 0;
  const int64_t end = std::ssize(node.inputs) - NodeView(node, values).Int("num_scan_inputs", 0);
  size_t output = is_loop ? 1 : 0;
  for (int64_t input = first_input; input < end && output < body.outputs.size(); ++input) {
    const Value& next = values[body.outputs[output++]];
    if (node.inputs[input] == kNoValue) continue;
    const Value& start = values[node.inputs[input]];
    if (!ElementsConflict(start.type, next.type)) continue;
    throw Fault(codes::kTypeMismatch.OfInput(input),
                "its body changes the type of a value that it carries",
                {"it starts as " + Typed(start), "the body gives " + Typed(next)});
  }
}

}  // namespace

void CheckBodyTypes(const Node& node, const ValueTable& values) {
  const Graph* first = BodyOf(node, "then_branch");
  const Graph* second = BodyOf(node, "else_branch");
  if (first && second) CheckBranches(*first, *second, values);
  const Graph* body = BodyOf(node, "body");
  if (body && IsOneOf(node.op, "Loop Scan")) CheckStates(node, *body, values);
}

}  // namespace radeonml::import
