// ONNX Runtime's operators in libonnx's form, so that their nodes are checked like any other.
#include <fmt/format.h>

#include <map>
#include <string>
#include <variant>
#include <vector>

#include "frontend/onnx/schema/schema.h"
#include "graph/text.h"

namespace radeonml::frontend {
namespace {

using contrib::Definition;
using contrib::Entries;
using onnx::AttributeProto;
using onnx::OpSchema;

std::string TensorName(std::string_view element) { return fmt::format("tensor({})", element); }

/// Type variables begin with a capital. Any other name is an element type.
std::string TypeName(const contrib::Entry& entry) {
  return entry.type.front() <= 'Z' ? std::string(entry.type) : TensorName(entry.type);
}

OpSchema::FormalParameterOption OptionOf(const contrib::Entry& entry) {
  if (entry.ending == '*') return OpSchema::Variadic;
  return entry.ending == ' ' ? OpSchema::Single : OpSchema::Optional;
}

void AddAttribute(const contrib::Entry& entry, OpSchema& schema) {
  const std::map<std::string_view, AttributeProto::AttributeType> types = {
      {"count", AttributeProto::INT},      {"int", AttributeProto::INT},
      {"ints", AttributeProto::INTS},      {"float", AttributeProto::FLOAT},
      {"floats", AttributeProto::FLOATS},  {"string", AttributeProto::STRING},
      {"strings", AttributeProto::STRINGS}};
  const std::string name(entry.name);
  if (entry.fallback.empty()) {
    schema.Attr({name, "", types.at(entry.type), /*required_=*/entry.ending != '?'});
    return;
  }
  AttributeProto proto;
  proto.set_type(types.at(entry.type));
  const Attribute fallback = Fallback(entry);
  if (const auto* value = std::get_if<int64_t>(&fallback)) proto.set_i(*value);
  if (const auto* value = std::get_if<float>(&fallback)) proto.set_f(*value);
  if (const auto* value = std::get_if<std::string>(&fallback)) proto.set_s(*value);
  schema.Attr({name, "", proto});
}

OpSchema Build(const Definition& definition) {
  OpSchema schema;
  schema.SetName(std::string(definition.op)).SetDomain(std::string(definition.domain));
  schema.SinceVersion(1);
  for (int i = 0; const contrib::Entry& input : Entries(definition.inputs)) {
    const bool is_homogeneous = input.ending != '*';
    schema.Input(i++, std::string(input.name), "", TypeName(input), OptionOf(input),
                 is_homogeneous);
  }
  for (int i = 0; const contrib::Entry& output : Entries(definition.outputs)) {
    schema.Output(i++, std::string(output.name), "", TypeName(output), OptionOf(output));
  }
  for (const contrib::Entry& attribute : Entries(definition.attributes))
    AddAttribute(attribute, schema);
  for (const contrib::Entry& variable : Entries(definition.types)) {
    std::vector<std::string> allowed;
    for (const std::string_view element : SplitAt(variable.fallback, ',')) {
      allowed.push_back(TensorName(element));
    }
    schema.TypeConstraint(std::string(variable.name), allowed, "");
  }
  if (definition.rule == nullptr) {
    schema.TypeAndShapeInferenceFunction(
        onnx::OpSchemaRegistry::Schema(std::string(definition.standard))
            ->GetTypeAndShapeInferenceFunction());
  }
  schema.Finalize();
  return schema;
}

}  // namespace

const OpSchema& SchemaOf(const Definition& definition) {
  static const auto kSchemas = [] {
    std::map<const Definition*, OpSchema> schemas;
    for (const Definition& each : contrib::Definitions()) schemas.emplace(&each, Build(each));
    return schemas;
  }();
  return kSchemas.at(&definition);
}

}  // namespace radeonml::frontend
