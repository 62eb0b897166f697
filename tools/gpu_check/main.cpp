// The command line of the archive's `run`, which calls: gpu-check ARCHIVE SCRATCH ARGUMENT...
#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <cstdio>
#include <exception>

#include "gpu_check/check.h"

namespace radeonml::gpu_check {
namespace {

CLI::Option* AddList(CLI::App& app, const std::string& name, std::vector<std::string>& list,
                     const std::string& summary) {
  return app.add_option(name, list, summary)->delimiter(',')->allow_extra_args(false);
}

/// Each is NAME:VARIABLE=VALUE.
void TakeVariants(const std::vector<std::string>& texts, Options& options) {
  for (const std::string& text : texts) {
    const size_t colon = text.find(':');
    const size_t equals = text.find('=');
    if (equals == std::string::npos || colon == 0 || colon >= equals - 1 || equals == 0) {
      throw CLI::ValidationError("--variant", text + " is not NAME:VARIABLE=VALUE");
    }
    options.variants[text.substr(0, colon)][text.substr(colon + 1, equals - colon - 1)] =
        text.substr(equals + 1);
  }
}

void AddOptions(CLI::App& app, const Bundle& bundle, Options& options) {
  std::vector<std::string> networks;
  for (const Frame& frame : bundle.Frames()) networks.push_back(frame.name);
  for (const Workload& workload : bundle.Workloads()) networks.push_back(workload.name);
  app.add_option("OUT_DIR", options.out, "Where the report goes")->required()->type_name("");
  AddList(app, "--part", options.parts, "Only these parts")->check(CLI::IsMember(PartNames()));
  AddList(app, "--device", options.devices, "Only these: cuda[:N], vulkan[:N]");
  AddList(app, "--network", options.networks, "Only these frames and networks")
      ->check(CLI::IsMember(networks));
  AddList(app, "--precision", options.precisions, "Only this, for the networks")
      ->check(CLI::IsMember({"fp32", "fp16"}));
  app.add_option("--seconds", options.seconds, "The time for everything")
      ->capture_default_str()
      ->check(CLI::PositiveNumber);
  app.add_option("--patience", options.patience, "The seconds of silence that count as a hang")
      ->check(CLI::PositiveNumber);
  app.add_option("--jobs", options.jobs, "Processes at once; by default, what cores and card allow")
      ->check(CLI::PositiveNumber);
  app.add_option("--python", options.python, "The one that has PyTorch")->capture_default_str();
  app.add_option("--tza", options.tza, "Weights for the tza frames, in place of the small ones")
      ->check(CLI::ExistingFile);
  app.add_option_function<std::vector<std::string>>(
         "--variant", [&options](const auto& texts) { TakeVariants(texts, options); },
         "Also time with this environment variable: NAME:VARIABLE=VALUE")
      ->allow_extra_args(false);
  app.add_option("--stand-in", options.stand_in, "CUDA libraries to use if no GPU is found")
      ->check(CLI::ExistingDirectory);
}

int Main(int argc, char** argv) {
  if (argc < 3) {
    fmt::println(stderr, "Start this through the archive's `run`.");
    return kExitUsage;
  }
  const Bundle bundle(argv[1], argv[2]);
  Options options;
  CLI::App app("Tests and times RadeonML on this machine's GPUs.", "run");
  app.footer("Example: run out --part timings --device cuda --network resnet50 --precision fp16");
  AddOptions(app, bundle, options);
  try {
    app.parse(argc - 2, argv + 2);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? kExitPassed : kExitUsage;
  }
  return Check(options, bundle);
}

}  // namespace
}  // namespace radeonml::gpu_check

int main(int argc, char** argv) {
  try {
    return radeonml::gpu_check::Main(argc, argv);
  } catch (const std::exception& error) {
    (void)std::fprintf(stderr, "run: %s\n", error.what());
    return radeonml::gpu_check::kExitFailed;
  }
}
