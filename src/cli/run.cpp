#include <fmt/format.h>

#include "cli/commands.h"
#include "cli/diagnose.h"
#include "cli/files.h"
#include "cli/output.h"
#include "cli/overview.h"
#include "cli/overwrites.h"
#include "cli/session.h"

namespace radeonml::cli {
namespace {

InputFile ParseInput(const std::string& argument) {
  const size_t equals = argument.find('=');
  // A path may hold an equals sign too.
  std::error_code error;
  if (equals == std::string::npos || std::filesystem::exists(argument, error))
    return {"", argument};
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

/// Throws if an output would replace a file that the run reads.
std::vector<std::filesystem::path> OutputFiles(const Session& session,
                                               std::span<const InputFile> files,
                                               const CommonOptions& common,
                                               const RunOptions& options) {
  Job job;
  for (const InputFile& file : files) job.inputs.push_back(file.path);
  for (size_t i = 0; i < session.output_names().size(); ++i) {
    job.outputs.push_back(options.folder /
                          fmt::format("output_{}.{}", i, options.npy ? "npy" : "pb"));
  }
  RefuseOverwrites({&job, 1}, common.model, common.in_place);
  return job.outputs;
}

/// Replaces all files at once, so that a failure cannot mix this run's outputs with older ones.
void WriteOutputs(const Session& session, std::span<const std::filesystem::path> paths,
                  const CommonOptions& common, Json& json) {
  std::vector<std::string> contents(paths.size());
  std::vector<FileContents> files;
  std::vector<std::string> lines;
  for (size_t i = 0; i < paths.size(); ++i) {
    const std::string& name = session.output_names()[i];
    const HostValue value = session.Output(name);
    contents[i] = EncodeValue(paths[i], name, value, session.OutputType(name));
    files.push_back({paths[i], contents[i]});
    lines.push_back(fmt::format("{}: {:?} {}", paths[i].string(), name, DescribeValue(value)));
    Json entry = {{"name", name}};
    entry.update(ValueJson(value));
    entry["file"] = paths[i].string();
    json["outputs"].push_back(entry);
  }
  ReplaceFiles(files);
  if (common.json) return;
  for (const std::string& line : lines) PrintLine("{}", line);
}

/// Returns whether there are any.
bool ReportFindings(const std::vector<Finding>& findings, std::string_view if_none,
                    const CommonOptions& common, Json& json) {
  if (!json.contains("findings")) json["findings"] = Json::array();
  for (const auto& [kind, node, value, message] : findings) {
    json["findings"].push_back(
        {{"kind", kind}, {"node", node}, {"value", value}, {"message", message}});
    if (common.json) continue;
    PrintLine("first {}: {}: {:?}: {}", kind == "nan" ? "NaN" : kind, node, value, message);
  }
  if (findings.empty() && !common.json) PrintLine("{}", if_none);
  return !findings.empty();
}

}  // namespace

int RunCommand(const CommonOptions& common, const RunOptions& options) {
  std::vector<InputFile> files;
  files.reserve(options.inputs.size());
  for (const std::string& argument : options.inputs) files.push_back(ParseInput(argument));
  // Each action loads the model again, so that all draw the same random numbers.
  const auto open = [&](rml_context on) {
    Session session(on, common.model, common.load_flags);
    session.BindFiles(files);
    return session;
  };
  const ContextHandle context = OpenContext(common.context);
  Json json = DeviceJson(context);
  if (!common.json) PrintLine("device: {}", DescribeDevice(context));
  bool has_findings = false;
  if (options.find_nan) {
    Session session = open(context);
    has_findings |= ReportFindings(FindNonFinite(session), "no NaN and no infinity", common, json);
  }
  if (!options.compare.empty()) {
    const ContextHandle other = OpenContext({.device = options.compare});
    Session session = open(context);
    Session reference = open(other);
    // TF32 has the precision of float16.
    const bool is_float16 = (common.context.library.flags &
                             (RML_CONTEXT_FLOAT16_OPERANDS | RML_CONTEXT_TF32_OPERANDS)) != 0;
    has_findings |= ReportFindings(FindDifference(session, reference, is_float16),
                                   "no node differs from " + DescribeDevice(other), common, json);
  }
  if (!options.folder.empty()) {
    Session session = open(context);
    const std::vector<std::filesystem::path> paths = OutputFiles(session, files, common, options);
    session.Infer();
    WriteOutputs(session, paths, common, json);
    json["schedules"] = SchedulesOf(session.Plan());
  }
  if (common.json) PrintJson(json);
  return has_findings ? kExitFailure : kExitSuccess;
}

}  // namespace radeonml::cli
