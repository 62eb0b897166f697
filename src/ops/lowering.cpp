#include "ops/lowering.h"

#include <algorithm>
#include <ranges>

#include "ir/interpreter.h"
#include "ops/registry.h"

namespace radeonml::ops {

Lowering::Lowering(const import::CheckedModel& model, Reader read)
    : model_(model), read_(std::move(read)), values_(model.values.size()), uses_(values_.size()) {}

std::vector<Tensor> Lowering::Lower(std::span<const import::ValueId> outputs) {
  for (const Origin origin : CountUses(outputs)) {
    try {
      LowerNode(origin);
    } catch (const ReaderError&) {
      throw;
    } catch (const IndexFault& fault) {
      FailOnIndex(model_, fault.origin());
    } catch (const Error& error) {
      throw Error(error.status(), DescribeFault(model_.graph.nodes[origin], error.what()));
    }
  }
  std::vector<Tensor> results;
  for (const import::ValueId output : outputs) results.push_back(ValueOf(output));
  return results;
}

std::vector<Tensor> Lowering::LiveTensors() const {
  std::vector<Tensor> live;
  for (size_t value = 0; value < values_.size(); ++value) {
    if (uses_[value] > 0 && !values_[value].IsNull()) live.push_back(values_[value]);
  }
  return live;
}

const Tensor& Lowering::ValueOf(import::ValueId value) {
  Tensor& tensor = values_[value];
  if (tensor.IsNull()) {
    Expect(model_.values[value].constant.has_value(), "a value to be defined before its use");
    tensor = Constant(*model_.values[value].constant);
  }
  return tensor;
}

/// Returns the nodes that are needed, in order.
std::vector<Origin> Lowering::CountUses(std::span<const import::ValueId> outputs) {
  for (const import::ValueId output : outputs) ++uses_[output];
  const auto is_used = [&](import::ValueId value) {
    return value != import::kNoValue && uses_[value] > 0;
  };
  std::vector<Origin> needed;
  for (auto origin = static_cast<Origin>(model_.graph.nodes.size()); origin-- > 0;) {
    const import::Node& node = model_.graph.nodes[origin];
    if (std::ranges::none_of(node.outputs, is_used)) continue;
    needed.push_back(origin);
    for (const import::ValueId input : node.inputs) {
      if (input != import::kNoValue) ++uses_[input];
    }
  }
  std::ranges::reverse(needed);
  return needed;
}

void Lowering::LowerNode(Origin origin) {
  const import::Node& node = model_.graph.nodes[origin];
  std::vector<Tensor> inputs;
  inputs.reserve(node.inputs.size());
  for (const import::ValueId input : node.inputs) {
    inputs.push_back(input == import::kNoValue ? Tensor() : ValueOf(input));
  }
  const Operator* lower = FindOperator(node.domain, node.op);
  Expect(lower != nullptr, "a lowering for every node of a checked model");
  const std::vector<Tensor> results = (*lower)(Node(node, origin, std::move(inputs), read_));

  for (size_t i = 0; i < node.outputs.size(); ++i) {
    const import::ValueId output = node.outputs[i];
    if (output == import::kNoValue || uses_[output] == 0) continue;
    Expect(i < results.size() && !results[i].IsNull(), "an operator to give each of its outputs");
    Expect(results[i].dtype() == model_.values[output].type.dtype,
           "an output of the inferred type");
    results[i].Attribute(origin);
    values_[output] = results[i];
  }
  for (const import::ValueId input : node.inputs) {
    if (input != import::kNoValue && --uses_[input] == 0) values_[input] = {};
  }
}

std::string Lowering::DescribeFault(const import::Node& node, std::string_view cause) const {
  std::string text = fmt::format("{}: {}", Describe(*node.location), cause);
  for (const import::ValueId input : node.inputs) {
    if (input == import::kNoValue || values_[input].IsNull()) continue;
    text += fmt::format("\n  {:?}  {}", model_.values[input].name,
                        Describe(values_[input].dtype(), values_[input].shape().dims()));
  }
  return text;
}

void FailOnIndex(const import::CheckedModel& model, Origin origin) {
  Fail(Status::kBadParameter, "{}: an index is out of range",
       Describe(*model.graph.nodes.at(origin).location));
}

}  // namespace radeonml::ops
