// The tests and samples that share a device with an application.
#include <fmt/format.h>

#include "gpu_check/stage.h"

namespace radeonml::gpu_check {
namespace {

Verdict Run(const Stage& stage, const Program& program) {
  Command command{program.arguments, stage.device.variables};
  command.variables["RML_DEVICE"] = stage.device.selector;
  const Transcript outcome = stage.caller.Patient().Record(command);
  if (outcome.ending == Ending::kCut) return {kCut, outcome.cause};
  if (outcome.ending == Ending::kExited && outcome.status == 0) return {};
  if (program.needs_both_back_ends &&
      outcome.printed.find("no usable device") != std::string::npos) {
    return {kSkipped, "Vulkan does not reach this card"};
  }
  return {kFailed, fmt::format("it {}; log.txt has its output", outcome.cause)};
}

}  // namespace

void CheckInterop(const Stage& stage) {
  for (const Program& program : stage.bundle.InteropPrograms()) {
    if (!stage.device.selector.starts_with(program.backend)) continue;
    if (program.needs_both_back_ends && !stage.device.is_gpu) continue;
    stage.caller.report.Add(stage.Result(program.name, Run(stage, program)));
  }
}

}  // namespace radeonml::gpu_check
