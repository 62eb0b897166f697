// Repeated runs, which must agree to the bit: among themselves, and across ways of launching.
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "gpu_check/measure.h"

namespace radeonml::gpu_check {
namespace {

struct Subject {
  std::string name;
  Json job;
  uint64_t memory_bytes = 0;
};

/// Kernels overlap most where they are short, so the networks run at their modest sizes. One frame
/// stands for the large ones.
std::vector<Subject> SubjectsOf(const Stage& stage) {
  const bool are_named = !stage.options.networks.empty();
  std::vector<Subject> subjects;
  for (const Frame& frame : stage.Frames()) {
    subjects.push_back({frame.name, {{"frame", DescribeFrame(stage, frame)}}, frame.memory_bytes});
    if (!are_named) break;
  }
  for (const std::string& precision : stage.Precisions()) {
    for (const Workload& workload : stage.Workloads()) {
      if (workload.memory_bytes > 0 && !are_named) continue;
      subjects.push_back({fmt::format("{} {}", workload.name, precision),
                          {{"model", stage.bundle.Files(workload).model},
                           {"shape", workload.shape},
                           {"precision", precision}},
                          workload.memory_bytes});
    }
    if (!stage.device.is_gpu) break;  // One precision shows that the part works.
  }
  return subjects;
}

Reply Repeat(const Stage& stage, const Subject& subject, const Variables& variables) {
  const Verdict admitted = stage.Admit(subject.memory_bytes);
  if (admitted.status != kPassed) return {admitted};
  Json job = subject.job;
  job["runs"] = stage.device.is_gpu ? 200 : 3;
  Command command = stage.Worker("repeat", job);
  command.variables.insert(variables.begin(), variables.end());
  Reply reply = stage.caller.Patient().Call(command);
  if (reply.status != kPassed || reply.json.at("differing") == 0) return reply;
  return {{kFailed, fmt::format("{} of {} runs differ from the first",
                                reply.json.at("differing").dump(), job["runs"].dump())},
          reply.json};
}

std::vector<Json> ResultsOf(const Stage& stage, const Subject& subject) {
  if (!stage.device.is_cuda()) return {stage.Measured(subject.name, Repeat(stage, subject, {}))};
  const char* const variable = "RML_CUDA_PROGRAMMATIC_LAUNCH";
  Reply on = Repeat(stage, subject, {{variable, "1"}});
  const Reply off = Repeat(stage, subject, {{variable, "0"}});
  if (on.status == kPassed && off.status == kPassed && on.json.at("hash") != off.json.at("hash")) {
    on.status = kFailed;
    on.cause = "its output differs from that with programmatic launch off";
  }
  return {stage.Measured(subject.name + ", programmatic launch on", on),
          stage.Measured(subject.name + ", programmatic launch off", off)};
}

}  // namespace

void CompareRepeats(const Stage& stage) {
  const std::vector<Subject> subjects = SubjectsOf(stage);
  uint64_t most_bytes = 0;
  for (const Subject& subject : subjects) most_bytes = std::max(most_bytes, subject.memory_bytes);
  std::vector<std::vector<Json>> results(subjects.size());
  ForEachInParallel(subjects.size(), stage.Jobs(most_bytes),
                    [&](size_t i) { results[i] = ResultsOf(stage, subjects[i]); });
  for (std::vector<Json>& of_subject : results) {
    for (Json& result : of_subject) stage.caller.report.Add(std::move(result));
  }
}

}  // namespace radeonml::gpu_check
