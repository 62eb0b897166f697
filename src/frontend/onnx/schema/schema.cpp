#include "frontend/onnx/schema/schema.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <limits>
#include <map>

#include "graph/text.h"

namespace radeonml::frontend {
namespace {

using onnx::OpSchema;
using onnx::OpSchemaRegistry;
using Parameters = std::vector<OpSchema::FormalParameter>;

/// The last parameter stands for all further ones.
const OpSchema::FormalParameter& ParameterAt(const Parameters& parameters, size_t index) {
  return parameters[std::min(index, parameters.size() - 1)];
}

std::string Label(const Parameters& parameters, size_t index) {
  if (!parameters.empty() && ParameterAt(parameters, index).GetOption() == OpSchema::Variadic) {
    return fmt::format("{}[{}]", parameters.back().GetName(), index + 1 - parameters.size());
  }
  return index < parameters.size() ? parameters[index].GetName() : std::to_string(index);
}

void CheckCount(size_t count, int least, int most, std::string_view noun) {
  if (std::cmp_greater_equal(count, least) && std::cmp_less_equal(count, most)) return;
  const bool few = std::cmp_less(count, least);
  Reject(codes::kArity, "has {}, but takes {}{}", Counted(count, noun),
         least == most ? ""
         : few         ? "at least "
                       : "at most ",
         few ? least : most);
}

bool Allows(const OpSchema::FormalParameter& parameter, const Type& type) {
  const std::string name = SchemaName(type);
  return std::ranges::any_of(parameter.GetTypes(),
                             [&](const std::string* allowed) { return *allowed == name; });
}

/// The element types that the parameter allows, in the order of their numbers.
std::vector<DType> AllowedTensors(const OpSchema::FormalParameter& parameter) {
  std::vector<DType> dtypes;
  for (int number = 1; const std::optional<DType> dtype = DTypeFromOnnx(number); ++number) {
    if (Allows(parameter, TensorType(*dtype))) dtypes.push_back(*dtype);
  }
  return dtypes;
}

void CheckAllowed(const Parameters& parameters, size_t index, const Type& type,
                  std::string_view role) {
  const OpSchema::FormalParameter& parameter = ParameterAt(parameters, index);
  if (Allows(parameter, type)) return;
  std::vector<std::string> others;
  for (const std::string* name : parameter.GetTypes()) {
    if (!name->starts_with("tensor(")) others.push_back(*name);
  }
  std::ranges::sort(others);
  const std::vector<DType> tensors = AllowedTensors(parameter);
  throw LoadError(
      role == "input" ? codes::kTypeMismatch.OfInput(index) : codes::kTypeMismatch,
      fmt::format(
          "{} {} cannot be {}", role, Label(parameters, index),
          type.kind == Type::Kind::kTensor ? std::string(Name(type.dtype)) : Describe(type)),
      {fmt::format("it may be {}{}{}", fmt::join(tensors, ", "),
                   tensors.empty() || others.empty() ? "" : ", ", fmt::join(others, ", "))});
}

Type ImpliedType(const OpSchema& schema, const NodeView& node,
                 const OpSchema::FormalParameter& output) {
  for (size_t i = 0; i < node.input_count(); ++i) {
    if (node.Has(i) && ParameterAt(schema.inputs(), i).GetTypeStr() == output.GetTypeStr()) {
      return WithoutShapes(node.TypeOf(i));
    }
  }
  const std::vector<DType> allowed = AllowedTensors(output);
  return allowed.size() == 1 ? TensorType(allowed.front()) : Type{};
}

/// The type is certain only if all inputs of the output's constraint are known, allowed and equal.
Type CertainType(const OpSchema& schema, const NodeView& node,
                 const OpSchema::FormalParameter& output) {
  Type implied = output.GetIsHomogeneous() ? ImpliedType(schema, node, output) : Type{};
  if (!IsKnown(implied) || !Allows(output, implied)) return {};
  for (size_t i = 0; i < node.input_count(); ++i) {
    if (!node.Has(i) || ParameterAt(schema.inputs(), i).GetTypeStr() != output.GetTypeStr())
      continue;
    if (!IsKnown(node.TypeOf(i)) || ElementsConflict(node.TypeOf(i), implied)) return {};
  }
  return implied;
}

std::vector<std::string> OperatorHint(const std::string& domain, const std::string& op) {
  static const auto kDomains = [] {
    std::map<std::string, std::string> domains;
    for (const OpSchema& schema : OpSchemaRegistry::get_all_schemas()) {
      domains[schema.Name()] = schema.domain();
    }
    for (const contrib::Definition& definition : contrib::Definitions()) {
      if (definition.domain == contrib::kNonstandardDomain) continue;
      domains.emplace(definition.op, definition.domain);
    }
    return domains;
  }();
  if (const auto other = kDomains.find(op); other != kDomains.end()) {
    return {fmt::format("it exists in domain {}", Quote(DomainName(other->second)))};
  }
  std::vector<std::string_view> names;
  for (const auto& [name, its_domain] : kDomains) {
    if (its_domain == domain) names.push_back(name);
  }
  return DidYouMean(op, names);
}

}  // namespace

std::optional<int64_t> NewestOpset(const std::string& domain) {
  const auto& ranges = OpSchemaRegistry::DomainToVersionRange::Instance().Map();
  const auto found = ranges.find(domain);
  return found == ranges.end() ? std::nullopt : std::optional<int64_t>(found->second.second);
}

const OpSchema& FindSchema(const std::string& domain, const std::string& op, int64_t opset) {
  const std::optional<int64_t> newest = NewestOpset(domain);
  const auto unknown = [&] {
    return fmt::format("unknown operator {} of domain {}", Quote(op), Quote(DomainName(domain)));
  };
  if (!newest && domain != contrib::kDomain) {
    throw LoadError(codes::kCustomOperator, unknown(),
                    {"the domain is not a standard one, and the model has no function of that name",
                     "the application may supply the operator, as RadeonML_operators.h describes"});
  }
  if (opset < 1) {
    Reject(codes::kMissingOpset, "domain {} is imported as opset {}, but opsets begin at 1",
           Quote(DomainName(domain)), opset);
  }
  if (const contrib::Definition* definition = contrib::Find(domain, op)) {
    return SchemaOf(*definition);
  }
  if (domain == contrib::kDomain) {
    Reject(codes::kUnimplementedOperator, "the operator is not implemented");
  }
  // ONNX Runtime had these two in the default domain before ONNX took them up.
  if (domain.empty() && op == "LayerNormalization") opset = std::max<int64_t>(opset, 17);
  if (domain.empty() && op == "ThresholdedRelu") opset = std::max<int64_t>(opset, 10);
  if (const OpSchema* schema = OpSchemaRegistry::Schema(op, static_cast<int>(opset), domain)) {
    return *schema;
  }
  const contrib::Definition* nonstandard = contrib::Find(contrib::kNonstandardDomain, op);
  if (domain.empty() && nonstandard) return SchemaOf(*nonstandard);
  for (int64_t later = opset + 1; later <= *newest; ++later) {
    if (!OpSchemaRegistry::Schema(op, static_cast<int>(later), domain)) continue;
    throw LoadError(codes::kUnknownOperator, unknown(),
                    {fmt::format("it exists from opset {}", later)});
  }
  throw LoadError(codes::kUnknownOperator, unknown(), OperatorHint(domain, op));
}

std::vector<std::string> InputLabels(const OpSchema* schema, size_t count) {
  std::vector<std::string> labels(count);
  for (size_t i = 0; i < count; ++i) {
    labels[i] = schema ? Label(schema->inputs(), i) : std::to_string(i);
  }
  return labels;
}

size_t CheckArity(const OpSchema& schema, Node& node, const onnx::NodeProto& proto) {
  while (std::ssize(node.inputs) > schema.min_input() && node.inputs.back() == kNoValue) {
    node.inputs.pop_back();
  }
  CheckCount(node.inputs.size(), schema.min_input(), schema.max_input(), "input");
  for (size_t i = 0; i < node.inputs.size(); ++i) {
    if (node.inputs[i] == kNoValue &&
        ParameterAt(schema.inputs(), i).GetOption() != OpSchema::Optional) {
      Reject(codes::kArity.OfInput(i), "the required input {} is left out",
             Label(schema.inputs(), i));
    }
  }
  // The number of outputs has a meaning for variadic operators, and for those that can train.
  const auto training = node.attributes.find("training_mode");
  const bool counts =
      schema.max_output() == std::numeric_limits<int>::max() ||
      (training != node.attributes.end() && std::get<int64_t>(training->second) != 0);
  int outputs = proto.output_size();
  while (!counts && outputs > schema.min_output() && proto.output(outputs - 1).empty()) --outputs;
  CheckCount(outputs, schema.min_output(), schema.max_output(), "output");
  for (int i = 0; i < outputs; ++i) {
    if (proto.output(i).empty() &&
        ParameterAt(schema.outputs(), i).GetOption() == OpSchema::Single) {
      Reject(codes::kArity, "the required output {} has no name", Label(schema.outputs(), i));
    }
  }
  return outputs;
}

void CheckInputTypes(const OpSchema& schema, const NodeView& node) {
  std::map<std::string_view, size_t> first_of_constraint;
  for (size_t i = 0; i < node.input_count(); ++i) {
    const Type type = node.TypeOf(i);
    if (!IsKnown(type)) continue;
    CheckAllowed(schema.inputs(), i, type, "input");
    const OpSchema::FormalParameter& parameter = ParameterAt(schema.inputs(), i);
    if (!parameter.GetIsHomogeneous()) continue;
    const size_t first = first_of_constraint.emplace(parameter.GetTypeStr(), i).first->second;
    if (ElementsConflict(node.TypeOf(first), type)) {
      Reject(codes::kTypeMismatch.OfInput(i), "inputs {} and {} must have the same element type",
             Label(schema.inputs(), first), Label(schema.inputs(), i));
    }
  }
}

std::vector<Type> CertainTypes(const OpSchema& schema, const NodeView& node, size_t count) {
  std::vector<Type> types(count);
  if (schema.outputs().empty() || std::cmp_greater(node.input_count(), schema.max_input()))
    return types;
  const std::optional<DType> to = DTypeFromOnnx(node.Int("to", 0));
  for (size_t i = 0; i < count; ++i) {
    types[i] = schema.Name() == "Cast" && to
                   ? TensorType(*to)
                   : CertainType(schema, node, ParameterAt(schema.outputs(), i));
  }
  return types;
}

void CompleteOutputTypes(const OpSchema& schema, const NodeView& node, std::span<Type> types) {
  for (size_t i = 0; i < types.size(); ++i) {
    Type& type = types[i];
    if (!IsKnown(type)) {
      type = Merge(type, ImpliedType(schema, node, ParameterAt(schema.outputs(), i)));
    }
    if (!IsKnown(type)) {
      Reject(codes::kBadType, "nothing decides the type of output {}", Label(schema.outputs(), i));
    }
    CheckAllowed(schema.outputs(), i, type, "output");
  }
}

}  // namespace radeonml::frontend
