#include <span>

#include "cli/commands.h"

namespace radeonml::cli {
namespace {

/// "float32[N, 3, ?]", "sequence<int64[2]>"
std::string DescribeType(const rml_value_info& type) {
  const std::string_view element = Name(static_cast<DType>(type.element_type));
  if (type.kind == RML_VALUE_MAP)
    return fmt::format("map<{}, {}>", element, DescribeType(*type.element));
  if (type.element != nullptr) {
    return fmt::format("{}<{}>", type.kind == RML_VALUE_SEQUENCE ? "sequence" : "optional",
                       DescribeType(*type.element));
  }
  if (type.rank == RML_UNKNOWN) return std::string(element);
  std::vector<std::string> dims;
  for (int64_t axis = 0; axis < type.rank; ++axis) {
    const std::string name = type.dim_names[axis];
    dims.push_back(type.dims[axis] >= 0 ? std::to_string(type.dims[axis])
                   : name.empty()       ? "?"
                                        : name);
  }
  return fmt::format("{}[{}]", element, fmt::join(dims, ", "));
}

Json ToJson(const Session& session) {
  const auto about = Get<rml_metadata>(rmlGetModelMetadata, session.model());
  Json json = {{"producer_name", about.producer_name},
               {"producer_version", about.producer_version},
               {"domain", about.domain},
               {"description", about.description},
               {"graph_name", about.graph_name},
               {"graph_description", about.graph_description},
               {"model_version", about.model_version},
               {"ir_version", about.ir_version},
               {"opset", about.opset}};
  for (const char* group : {"properties", "inputs", "outputs"}) json[group] = Json::object();
  for (size_t i = 0; i < about.num_properties; ++i)
    json["properties"][about.keys[i]] = about.values[i];
  for (const std::string& name : session.input_names())
    json["inputs"][name] = DescribeType(session.InputType(name));
  for (const std::string& name : session.output_names())
    json["outputs"][name] = DescribeType(session.OutputType(name));
  return json;
}

/// Leaves out what is empty.
void Print(const Json& json, std::string_view indent) {
  for (const auto& [key, value] : json.items()) {
    if (value.is_object() && !value.empty()) {
      PrintLine("{}:", key);
      Print(value, "  ");
    } else if (value.is_number() ? value != 0
                                 : value.is_string() && !value.get<std::string>().empty()) {
      PrintLine("{}{}: {}", indent, key,
                value.is_string() ? value.get<std::string>() : value.dump());
    }
  }
}

}  // namespace

int InfoCommand(const CommonOptions& common) {
  const ContextHandle context = OpenContext({.device = "host"});
  const Json json = ToJson(Session(context, common.model, common.load_flags));
  common.json ? PrintJson(json) : Print(json, "");
  return kExitSuccess;
}

}  // namespace radeonml::cli
