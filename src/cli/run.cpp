#include <fmt/format.h>

#include "cli/commands.h"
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

}  // namespace

int RunCommand(const CommonOptions& common, const RunOptions& options) {
  const ContextHandle context = OpenContext(common.context);
  Session session(context, common.model);
  std::vector<InputFile> files;
  files.reserve(options.inputs.size());
  for (const std::string& argument : options.inputs) files.push_back(ParseInput(argument));
  session.BindFiles(files);
  session.Infer();

  std::filesystem::create_directories(options.folder);
  Json json = DeviceJson(context);
  if (!common.json) fmt::println("device: {}", DescribeDevice(context));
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
  json["schedules"] = SchedulesOf(session.Plan());
  if (common.json) PrintJson(json);
  return kExitSuccess;
}

}  // namespace radeonml::cli
