#include <fmt/format.h>

#include "cli/commands.h"
#include "cli/diagnose.h"
#include "cli/output.h"
#include "cli/overview.h"
#include "cli/session.h"

namespace radeonml::cli {
namespace {

InputFile ParseInput(const std::string& argument) {
  const size_t equals = argument.find('=');
  // A path may hold an equals sign too.
  if (equals == std::string::npos || std::filesystem::exists(argument)) return {"", argument};
  return {argument.substr(0, equals), argument.substr(equals + 1)};
}

/// A tensor has its `type` and `shape`, and the others their `items`.
Json ValueJson(const HostValue& value) {
  if (value.is_tensor()) {
    return {{"type", Name(value.tensor().dtype())}, {"shape", value.tensor().dims()}};
  }
  const Nesting kind = value.kind();
  Json json = {{"type", kind == Nesting::kSequence ? "sequence"
                        : kind == Nesting::kMap    ? "map"
                                                   : "optional"},
               {"items", Json::array()}};
  for (const HostValue& item : value.items()) json["items"].push_back(ValueJson(item));
  return json;
}

void WriteOutputs(const Session& session, const CommonOptions& common, const RunOptions& options,
                  Json& json) {
  std::filesystem::create_directories(options.folder);
  for (int index = 0; const std::string& name : session.output_names()) {
    const std::filesystem::path path =
        options.folder / fmt::format("output_{}.{}", index++, options.npy ? "npy" : "pb");
    const HostValue value = session.Output(name);
    SaveValue(path, name, value, session.OutputType(name));
    Json entry = {{"name", name}};
    entry.update(ValueJson(value));
    entry["file"] = path.string();
    json["outputs"].push_back(entry);
    if (common.json) continue;
    fmt::println(R"({}: "{}" {})", path.string(), name, DescribeValue(value));
  }
}

/// Returns whether there are any.
bool ReportFindings(const std::vector<Finding>& findings, std::string_view if_none,
                    const CommonOptions& common, Json& json) {
  if (!json.contains("findings")) json["findings"] = Json::array();
  for (const auto& [kind, node, value, message] : findings) {
    json["findings"].push_back(
        {{"kind", kind}, {"node", node}, {"value", value}, {"message", message}});
    if (common.json) continue;
    fmt::println("first {}: {}: {:?}: {}", kind == "nan" ? "NaN" : kind, node, value, message);
  }
  if (findings.empty() && !common.json) fmt::println("{}", if_none);
  return !findings.empty();
}

}  // namespace

int RunCommand(const CommonOptions& common, const RunOptions& options) {
  std::vector<InputFile> files;
  files.reserve(options.inputs.size());
  for (const std::string& argument : options.inputs) files.push_back(ParseInput(argument));
  // Each use starts afresh, so that all draw the same random numbers.
  const auto open = [&](rml_context on) {
    Session session(on, common.model);
    session.BindFiles(files);
    return session;
  };
  const ContextHandle context = OpenContext(common.context);
  Json json = DeviceJson(context);
  if (!common.json) fmt::println("device: {}", DescribeDevice(context));
  bool has_findings = false;
  if (options.find_nan) {
    Session session = open(context);
    has_findings |= ReportFindings(FindNonFinite(session), "no NaN and no infinity", common, json);
  }
  if (!options.compare.empty()) {
    const ContextHandle other = OpenContext({.device = options.compare});
    Session session = open(context);
    Session reference = open(other);
    const bool is_float16 = common.context.precision == codegen::Precision::kFloat16;
    has_findings |= ReportFindings(FindDifference(session, reference, is_float16),
                                   "no node differs from " + DescribeDevice(other), common, json);
  }
  if (!options.folder.empty()) {
    Session session = open(context);
    session.Infer();
    WriteOutputs(session, common, options, json);
    json["schedules"] = SchedulesOf(session.Plan());
  }
  if (common.json) PrintJson(json);
  return has_findings ? kExitFault : kExitSuccess;
}

}  // namespace radeonml::cli
