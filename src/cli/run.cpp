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
    const HostTensor value = session.Output(name);
    WriteValueFile(path, {name, value});
    json["outputs"].push_back({{"name", name},
                               {"type", Name(value.dtype())},
                               {"shape", value.dims()},
                               {"file", path.string()}});
    if (common.json) continue;
    fmt::println(R"({}: "{}" {})", path.string(), name, Describe(value.dtype(), value.dims()));
  }
  json["schedules"] = SchedulesOf(session.Plan());
  if (common.json) PrintJson(json);
  return kExitSuccess;
}

}  // namespace radeonml::cli
