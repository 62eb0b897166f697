#include "import/functions.h"

#include <algorithm>

#include "import/attribute_proto.h"
#include "import/fault.h"
#include "import/text.h"
#include "import/type_proto.h"

namespace radeonml::import {
namespace {

/// The newest of the ascending `versions` that `opset` has. Some bodies are written only in an
/// opset later than their operator's; they serve the earlier ones too.
int BodyVersion(const std::vector<int>& versions, int64_t opset) {
  const auto later = std::ranges::upper_bound(versions, opset);
  return later == versions.begin() ? versions.front() : *std::prev(later);
}

/// `proto` as if it were written outside any function.
onnx::NodeProto Resolved(const NodeView& node, const onnx::NodeProto& proto,
                         const BoundAttributes& attributes) {
  onnx::NodeProto resolved;
  for (size_t i = 0; i < node.input_count(); ++i) {
    resolved.add_input(node.Has(i) ? proto.input(static_cast<int>(i)) : "");
  }
  *resolved.mutable_output() = proto.output();
  for (const auto& [name, attribute] : attributes) {
    onnx::AttributeProto& copy = *resolved.add_attribute() = *attribute.proto;
    copy.set_name(name);
  }
  return resolved;
}

}  // namespace

void LocalFunctions::Add(const onnx::FunctionProto& function) {
  const std::tuple key(CanonicalDomain(function.domain()), function.name(), function.overload());
  if (!functions_.emplace(key, &function).second) {
    Reject(codes::kDuplicateName, "function {} of domain {} is defined twice",
           Quote(function.name()), Quote(function.domain()));
  }
}

const onnx::FunctionProto* LocalFunctions::Find(const onnx::NodeProto& node) const {
  const auto found =
      functions_.find({CanonicalDomain(node.domain()), node.op_type(), node.overload()});
  return found == functions_.end() ? nullptr : found->second;
}

int64_t LocalFunctions::InlinedSize(const onnx::FunctionProto& function, int depth) {
  const auto [size, is_new] = sizes_.try_emplace(&function);
  if (size->second) return *size->second;
  if (!is_new) {
    Reject(codes::kRecursiveFunction, "function {} calls itself, directly or through others",
           Quote(function.name()));
  }
  try {
    return size->second.emplace(InlinedSize(function.node(), depth + 1));
  } catch (const Fault&) {
    sizes_.erase(size);
    throw;
  }
}

int64_t LocalFunctions::InlinedSize(const NodeProtos& nodes, int depth) {
  if (depth > kMaxNesting) {
    Reject(codes::kLimit, "functions and subgraphs nest more than {} deep", kMaxNesting);
  }
  int64_t size = nodes.size();
  for (const onnx::NodeProto& node : nodes) {
    if (const onnx::FunctionProto* callee = Find(node)) size += InlinedSize(*callee, depth);
    for (const onnx::AttributeProto& attribute : node.attribute()) {
      for (const auto* graph : GraphsOf(attribute)) size += InlinedSize(graph->node(), depth + 1);
    }
  }
  return std::min(size, kMaxNodes + 1);
}

bool HasStandardBody(const onnx::OpSchema& schema) {
  return schema.HasFunction() || schema.HasContextDependentFunction();
}

std::shared_ptr<const onnx::FunctionProto> StandardBody(const onnx::OpSchema& schema, int64_t opset,
                                                        const NodeView& node,
                                                        const onnx::NodeProto& proto,
                                                        const BoundAttributes& attributes) {
  if (schema.HasFunction()) {
    const int version = BodyVersion(schema.function_opset_versions(), opset);
    return std::make_shared<onnx::FunctionProto>(*schema.GetFunction(version));
  }
  std::vector<onnx::TypeProto> types(node.input_count());
  for (size_t i = 0; i < types.size(); ++i) types[i] = ToProto(node.TypeOf(i));
  const onnx::NodeProto resolved = Resolved(node, proto, attributes);
  const onnx::FunctionBodyBuildContextImpl context(resolved, types);
  const int version = BodyVersion(schema.context_dependent_function_opset_versions(), opset);
  auto body = std::make_shared<onnx::FunctionProto>();
  try {
    return schema.BuildContextDependentFunction(context, *body, version) ? body : nullptr;
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception& error) {
    throw Fault(codes::kAttributeValue, error.what());
  }
}

}  // namespace radeonml::import
