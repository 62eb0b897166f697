// The same networks in PyTorch, by time_pytorch.py.
#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <utility>

#include "gpu_check/stage.h"

namespace radeonml::gpu_check {
namespace {

struct Job {
  std::string name;
  Json json;
  uint64_t memory_bytes = 0;

  bool IsCompiled() const { return json.contains("compile"); }
};

void Add(const Stage& stage, const std::string& name, const Reply& reply) {
  Json result = stage.Measured(name, reply);
  result["device"] = "";  // It runs once, whichever back ends there are.
  stage.caller.report.Add(std::move(result), stage.Remark(reply));
}

/// torch.compile needs a C compiler and much time, and says nothing of RadeonML when it fails.
void Add(const Stage& stage, const Job& job, Reply reply) {
  if (job.IsCompiled() && reply.status != kPassed) {
    reply = {{kSkipped, "torch.compile: " + reply.cause}};
  }
  Add(stage, job.name, reply);
}

std::vector<Job> JobsOf(const Stage& stage, const std::string& precision) {
  std::vector<Job> jobs;
  for (const Workload& workload : stage.Workloads()) {
    const std::string name = fmt::format("{} {}", workload.name, precision);
    if (const Verdict admitted = stage.Admit(workload.memory_bytes); admitted.status != kPassed) {
      Add(stage, name, {admitted});
      continue;
    }
    const WorkloadFiles files = stage.bundle.Files(workload);
    jobs.push_back({name,
                    {{"layers", files.layers},
                     {"weights", files.weights},
                     {"input", stage.bundle.Input(workload)},
                     {"answer", exists(files.answer) ? files.answer : files.pytorch},
                     {"precision", precision},
                     {"tolerance", kPyTorchTolerance}},
                    workload.memory_bytes});
  }
  return jobs;
}

/// After an error, CUDA may be of no more use to the process.
bool Take(const Stage& stage, const Job& job, const Json& line) {
  if (line.contains("error")) {
    Add(stage, job, {{kFailed, line.at("error")}});
    return false;
  }
  const bool agrees = line.value("off_answer", 0.0) <= kPyTorchTolerance;
  Add(stage, job, {agrees ? Verdict() : Verdict{kFailed, "its output is another"}, line});
  // The ratio is then against less than PyTorch's best, which the report must show.
  for (const std::string cause : line.value("variants_that_failed", Json::array())) {
    Add(stage, fmt::format("{} as {}", job.name, cause.substr(0, cause.find(':'))),
        {{kSkipped, cause}});
  }
  return true;
}

Command Script(const Stage& stage, std::span<const Job> jobs) {
  const Device& device = stage.device;
  const std::string name = !device.is_gpu ? "cpu" : device.is_cuda() ? device.selector : "cuda";
  Command command{{stage.options.python, "-B", stage.bundle.root() / "time_pytorch.py", name},
                  {{"TORCHINDUCTOR_CACHE_DIR", stage.bundle.scratch() / "inductor"},
                   {"TRITON_CACHE_DIR", stage.bundle.scratch() / "triton"},
                   {"TORCHINDUCTOR_COMPILE_THREADS", "4"}}};
  for (const Job& job : jobs) command.arguments.push_back(job.json.dump());
  return command;
}

void TimeAll(const Stage& stage, std::span<const Job> jobs) {
  const Progress progress = stage.caller.Run(
      {.count = jobs.size(),
       .command = [&](size_t first) { return Script(stage, jobs.subspan(first)); },
       .take = [&](size_t i, const Json& line) { return Take(stage, jobs[i], line); },
       .lose = [&](size_t i,
                   const std::string& cause) { Add(stage, jobs[i], {{kFailed, cause}}); }});
  for (const Job& job : jobs.subspan(progress.done)) Add(stage, job, {progress});
}

/// Fills PyTorch's cache, with a process for each job, and returns the jobs that got so far.
std::vector<Job> Compile(Stage stage, std::vector<Job> jobs) {
  stage.caller.limits.patience = Seconds(stage.options.seconds);  // It compiles in silence.
  uint64_t most_bytes = 0;
  for (Job& job : jobs) {
    job.name += " compiled";
    job.json["compile"] = "ahead";
    most_bytes = std::max(most_bytes, job.memory_bytes);
  }
  std::vector<Verdict> verdicts(jobs.size());
  ForEachInParallel(jobs.size(), stage.Jobs(2 * most_bytes), [&](size_t i) {
    Verdict& verdict = verdicts[i];
    const Progress progress = stage.caller.Run(
        {.count = 1,
         .command = [&](size_t) { return Script(stage, std::span(jobs).subspan(i, 1)); },
         .take =
             [&](size_t, const Json& line) {
               if (line.contains("error")) verdict = {kFailed, line.at("error")};
               return false;
             },
         .lose = [&](size_t, const std::string& cause) { verdict = {kFailed, cause}; }});
    if (progress.done == 0) verdict = progress;
  });
  std::vector<Job> compiled;
  for (size_t i = 0; i < jobs.size(); ++i) {
    if (verdicts[i].status == kPassed) {
      compiled.emplace_back(jobs[i]).json["compile"] = "timed";
    } else {
      Add(stage, jobs[i], {verdicts[i]});
    }
  }
  return compiled;
}

}  // namespace

void TimePyTorch(const Stage& whole) {
  // Loading PyTorch from a cold disk can take a minute, and so can cuDNN's search at a large size.
  Stage stage = whole;
  stage.caller.limits.patience *= 2;
  const Reply found = stage.caller.Call(Script(stage, {}));
  if (found.cause.starts_with("ended")) {  // By itself: it lacks PyTorch, or that lacks CUDA.
    return Add(stage, "all", {{kSkipped, fmt::format("{} {}", stage.options.python, found.cause)}});
  }
  if (found.status != kPassed) return Add(stage, "all", found);
  stage.caller.report.SetFact("pytorch", found.json);

  const std::vector<std::string> precisions = stage.Precisions();
  std::vector<std::vector<Job>> jobs;
  for (const std::string& precision : precisions) {
    TimeAll(stage, jobs.emplace_back(JobsOf(stage, precision)));
  }
  if (!stage.device.is_gpu) return;
  for (size_t i = 0; i < jobs.size(); ++i) {
    // Compiling leaves time for what follows, and a third of its own for the timing.
    const Stage timing = stage.Share(static_cast<double>(jobs.size() - i) + 0.5);
    TimeAll(timing, Compile(timing.Share(1.5), jobs[i]));
  }
  if (precisions.back() == "fp32") TimeAll(stage, JobsOf(stage, "tf32"));
}

}  // namespace radeonml::gpu_check
