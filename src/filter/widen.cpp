#include "filter/widen.h"

#include <algorithm>
#include <array>
#include <memory>
#include <string>
#include <utility>
#include <variant>

namespace radeonml::filter {
namespace {

DType Widened(DType dtype) { return dtype == DType::kFloat16 ? DType::kFloat32 : dtype; }

void Widen(HostTensor& tensor) {
  if (tensor.dtype() != DType::kFloat16) return;
  tensor = HostTensor::FromFloats(DType::kFloat32, tensor.dims(), tensor.ToFloats());
}

void Widen(graph::Type& type) {
  type.dtype = Widened(type.dtype);
  if (!type.element) return;
  graph::Type element = *type.element;
  Widen(element);
  type.element = std::make_shared<graph::Type>(std::move(element));
}

bool NamesType(const std::string& attribute) {
  return attribute == "to" || attribute == "stash_type" || attribute.ends_with("dtype") ||
         attribute.ends_with("datatype") || attribute.ends_with("precision");
}

void Widen(graph::Graph& graph) {
  for (graph::Node& node : graph.nodes) {
    for (auto& [name, attribute] : node.attributes) {
      if (auto* tensor = std::get_if<HostTensor>(&attribute)) {
        Widen(*tensor);
      } else if (auto* body = std::get_if<graph::Subgraph>(&attribute)) {
        graph::Graph wide = **body;
        Widen(wide);
        *body = std::make_shared<graph::Graph>(std::move(wide));
      } else if (auto* number = std::get_if<int64_t>(&attribute); number && NamesType(name)) {
        *number = static_cast<int64_t>(Widened(static_cast<DType>(*number)));
      }
    }
  }
}

/// The input whose infinity or NaN the node could turn into a finite result, or null.
graph::ValueId* SaturatedInput(graph::Node& node) {
  if (node.op == "Div") return &node.inputs[1];
  constexpr std::array kSaturating = {"Cast",           "Clip",       "HardSigmoid", "Min",
                                      "QuantizeLinear", "Reciprocal", "Sigmoid",     "Tanh"};
  return std::ranges::count(kSaturating, node.op) > 0 ? node.inputs.data() : nullptr;
}

}  // namespace

graph::CheckedModel WithOverflowChecks(graph::CheckedModel model) {
  for (graph::Node& node : std::exchange(model.graph.nodes, {})) {
    graph::ValueId* const input = SaturatedInput(node);
    const graph::Value value = input != nullptr ? model.values[*input] : graph::Value{};
    // A scalar or a vector may be a size, which the host must be able to compute.
    const bool may_be_size = value.type.shape && value.type.shape->size() < 2;
    if (value.type.dtype == DType::kFloat16 && !value.constant && !may_be_size) {
      const auto checked = static_cast<graph::ValueId>(model.values.size());
      model.values.push_back({.type = value.type});
      model.graph.nodes.push_back({.op = "RequireFinite",
                                   .domain = "radeonml",
                                   .inputs = {std::exchange(*input, checked)},
                                   .outputs = {checked},
                                   .location = node.location});
    }
    model.graph.nodes.push_back(std::move(node));
  }
  return model;
}

bool WidenToFloat32(Network& network) {
  const bool has_float16 = std::ranges::any_of(
      network.model->values, [](const graph::Value& x) { return x.type.dtype == DType::kFloat16; });
  if (!has_float16 && !network.declared.bears.float16_operands) return false;
  graph::CheckedModel model = *network.model;
  for (graph::Value& value : model.values) {
    Widen(value.type);
    if (value.constant) Widen(*value.constant);
  }
  Widen(model.graph);

  network.model = std::make_shared<graph::CheckedModel>(std::move(model));
  network.declared.bears = {};
  for (Ports::Input& input : network.ports.inputs) input.dtype = Widened(input.dtype);
  return true;
}

}  // namespace radeonml::filter
