// The same networks in PyTorch, by time_pytorch.py.
#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <utility>

#include "gpu_check/stage.h"

namespace radeonml::gpu_check {
namespace {

/// It only has to show that the network is the same one: in float16, PyTorch rounds every value.
constexpr double kTolerance = 3e-2;

struct Job {
  std::string name;
  std::string argument;
};

void Add(const Stage& stage, const std::string& name, const Verdict& verdict,
         const Json& figures = Json::object()) {
  Json result = stage.Result(name, verdict);
  result["device"] = "";  // It runs once, whichever back ends there are.
  result.update(figures);
  stage.caller.report.Add(
      std::move(result),
      figures.empty() ? "" : fmt::format("{:.3f} ms", figures.value("median_ms", 0.0)));
}

std::vector<Job> JobsOf(const Stage& stage) {
  std::vector<std::string> precisions = stage.Precisions();
  if (stage.device.is_gpu && std::ranges::count(precisions, "fp32") > 0) {
    precisions.emplace_back("tf32");
  }
  std::vector<Job> jobs;
  for (const std::string& precision : precisions) {
    for (const Workload& workload : stage.Workloads()) {
      const std::string name = fmt::format("{} {}", workload.name, precision);
      if (const Verdict admitted = stage.Admit(workload); admitted.status != kPassed) {
        Add(stage, name, admitted);
        continue;
      }
      const WorkloadFiles files = stage.bundle.Files(workload);
      const Json job = {{"layers", files.layers},
                        {"weights", files.weights},
                        {"input", stage.bundle.Input(workload)},
                        {"answer", exists(files.answer) ? files.answer : files.plain},
                        {"precision", precision}};
      jobs.push_back({name, job.dump()});
    }
  }
  return jobs;
}

/// After an error, CUDA may be of no more use to the process.
bool Take(const Stage& stage, const Job& job, const Json& line) {
  if (line.contains("error")) {
    Add(stage, job.name, {kFailed, line.at("error")});
    return false;
  }
  const bool agrees = line.value("off_answer", 0.0) <= kTolerance;
  Add(stage, job.name, agrees ? Verdict() : Verdict{kFailed, "its output is another"}, line);
  return true;
}

/// PyTorch's name for the device.
std::string TorchDevice(const Device& device) {
  if (!device.is_gpu) return "cpu";
  return device.selector.starts_with("cuda") ? device.selector : "cuda";
}

}  // namespace

void TimePyTorch(const Stage& stage) {
  // Loading PyTorch from a cold disk can take a minute, and so can cuDNN's search at a large size.
  Caller caller = stage.caller;
  caller.limits.patience *= 2;
  const Command script{{stage.options.python, "-B", stage.bundle.root() / "time_pytorch.py",
                        TorchDevice(stage.device)}};
  const Reply found = caller.Call(script);
  if (found.cause.starts_with("ended")) {  // By itself: it lacks PyTorch, or that lacks CUDA.
    return Add(stage, "all", {kSkipped, fmt::format("{} {}", stage.options.python, found.cause)});
  }
  if (found.status != kPassed) return Add(stage, "all", found);
  caller.report.SetFact("pytorch", found.json);

  const std::vector<Job> jobs = JobsOf(stage);
  const auto command = [&](size_t first) {
    Command whole = script;
    for (const Job& job : std::span(jobs).subspan(first)) whole.arguments.push_back(job.argument);
    return whole;
  };
  const Progress progress = caller.Run(
      {.count = jobs.size(),
       .command = command,
       .take = [&](size_t i, const Json& line) { return Take(stage, jobs[i], line); },
       .lose = [&](size_t i,
                   const std::string& cause) { Add(stage, jobs[i].name, {kFailed, cause}); }});
  for (const Job& job : std::span(jobs).subspan(progress.done)) Add(stage, job.name, progress);
}

}  // namespace radeonml::gpu_check
