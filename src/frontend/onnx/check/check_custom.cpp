// The nodes that the application computes.
#include <algorithm>

#include "frontend/onnx/check/checker.h"
#include "frontend/onnx/proto/attribute_proto.h"
#include "graph/text.h"
#include "graph/types.h"

namespace radeonml::frontend {
namespace {

bool HasAllSizes(const Type& type) {
  return !IsKnown(type) || (type.shape && std::ranges::all_of(*type.shape, [](const Dim& dim) {
                              return dim.size.has_value();
                            }));
}

void ForgetSizes(Type& type) {
  if (type.shape) type.shape->assign(type.shape->size(), {});
}

}  // namespace

std::vector<ValueId> Checker::CheckCustom(Site& site,
                                          std::shared_ptr<const CustomOperator> custom) {
  Node& node = site.node;
  for (const auto& [name, bound] : site.attributes) {
    if (!HoldsGraphs(*bound.proto)) continue;
    Reject(codes::kUnimplementedOperator.OfAttribute(name),
           "attribute {} is a graph, which the application's operators cannot take", Quote(name));
  }
  if (!ReadAttributes(site)) return {};
  const NodeView view(node, values_);
  std::vector<Type> inputs;
  for (size_t i = 0; i < view.input_count(); ++i) {
    const Type& type = inputs.emplace_back(view.TypeOf(i));
    if (!view.Has(i) || SuitsCustomOperator(type)) continue;
    if (!IsKnown(type)) return {};
    Reject(codes::kUnimplementedType.OfInput(i),
           "input {} is {}, which the application's operators cannot take", i, Describe(type));
  }
  if (shapes_are_tentative_) std::ranges::for_each(inputs, ForgetSizes);

  std::vector<Type> outputs;
  try {
    outputs = custom->Infer(node, inputs, site.proto.output_size());
  } catch (const Error& error) {
    throw LoadError(codes::kRefusedByApplication, error.what());
  }
  // It may have done arithmetic on an unknown size.
  if (!std::ranges::all_of(inputs, HasAllSizes)) std::ranges::for_each(outputs, ForgetSizes);
  node.domain = "radeonml";
  node.op = "Custom";
  node.custom = std::move(custom);
  return node.outputs = AddOutputs(site, outputs);
}

}  // namespace radeonml::frontend
