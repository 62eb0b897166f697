// The values that a node makes, an invalid one too.
#include <algorithm>

#include "frontend/onnx/check/checker.h"
#include "frontend/onnx/proto/attribute_proto.h"
#include "frontend/onnx/schema/schema.h"
#include "graph/text.h"

namespace radeonml::frontend {

std::vector<ValueId> Checker::AddOutputs(const Site& site, std::span<const Type> types) {
  const Node& node = site.node;
  const auto is_data = [&](ValueId id) { return id != kNoValue && values_.origin(id).from_data; };
  const auto is_graph = [](const auto& named) { return HoldsGraphs(*named.second.proto); };
  const bool from_data =
      node.op != "Shape" && node.op != "Size" &&
      (std::ranges::any_of(node.inputs, is_data) || std::ranges::any_of(site.attributes, is_graph));
  const Origin origin{.producer = node.location, .depth = open_->depth, .from_data = from_data};
  std::vector<ValueId> outputs;
  for (int i = 0; const Type& type : types) {
    const std::string& name = site.proto.output(i++);
    ValueId& output = outputs.emplace_back(kNoValue);
    if (!name.empty()) output = values_.Add({name, type}, origin);
  }
  return outputs;
}

std::vector<ValueId> Checker::AddCertainOutputs(const Site& site) {
  return AddOutputs(site,
                    CertainTypes(*site.schema, {site.node, values_}, site.proto.output_size()));
}

bool Checker::Supports(ValueId id) const {
  return id == kNoValue || !IsKnown(values_[id].type) || !options_.supports_type ||
         options_.supports_type(values_[id].type);
}

void Checker::NameOutputs(Site& site, std::span<const ValueId> outputs) {
  for (size_t i = 0; const std::string& name : site.proto.output()) {
    const ValueId made = i < outputs.size() ? outputs[i] : kNoValue;
    ++i;
    if (name.empty()) continue;
    const auto [named, is_new] = site.scope.names.emplace(name, made);
    if (!is_new) {
      const ValueId earlier = named->second;
      const HostTensor* first = earlier == kNoValue ? nullptr : values_.FixedValue(earlier);
      const HostTensor* second = made == kNoValue ? nullptr : values_.FixedValue(made);
      if (first && second &&
          RepairRepeatedConstant(name, *first, *second, site.node.location, repairs_)) {
        continue;
      }
      const LoadError error(
          codes::kDuplicateName, fmt::format("its output {} is already defined", Quote(name)),
          Tabulate(values_.Records({&earlier, 1}, std::vector<std::string>{"earlier"})));
      Record(error.CausedBy("a second definition"), site);
    }
    if (!is_new || made == kNoValue) named->second = AddUnknown(name, site.node.location);
  }
}

}  // namespace radeonml::frontend
