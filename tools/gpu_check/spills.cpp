// What the driver's compiler says of the kernels of the networks and of the built-in upscaler.
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "gpu_check/measure.h"

namespace radeonml::gpu_check {
namespace {

Json Judge(const Stage& stage, const std::string& name, const Reply& reply) {
  if (reply.status != kPassed) return stage.Result(name, reply);
  Json steps = Json::array();
  std::vector<size_t> spilling;
  bool is_known = false;
  for (const Json& step : reply.json.at("steps")) {
    const Json& spills = step.at("spills");
    is_known = is_known || !spills.is_null();
    if (spills == true) spilling.push_back(steps.size());
    steps.push_back({{"schedule", step.at("schedule")},
                     {"tile", step.at("tile")},
                     {"spills", spills},
                     {"statistics", step.at("statistics")}});
  }
  Verdict verdict;
  if (!is_known) verdict = {kSkipped, "the driver does not tell of spills"};
  if (!spilling.empty()) {
    verdict = {kFailed, fmt::format("registers spill in steps {}", fmt::join(spilling, ", "))};
  }
  return stage.Measured(name, {verdict, {{"steps", std::move(steps)}}});
}

}  // namespace

void FindSpills(const Stage& stage) {
  std::vector<std::pair<std::string, Command>> plans;
  uint64_t most_bytes = 0;
  for (const std::string& precision : stage.Precisions()) {
    for (const Workload& workload : stage.OneOfEachNetwork(/*with_built_ins=*/true)) {
      const std::string name = fmt::format("{} {}", workload.name, precision);
      if (const Verdict admitted = stage.Admit(workload.memory_bytes); admitted.status != kPassed) {
        stage.caller.report.Add(stage.Result(name, admitted));
        continue;
      }
      most_bytes = std::max(most_bytes, workload.memory_bytes);
      plans.emplace_back(name,
                         RmlOnNetwork(stage, "explain", workload, precision, {"--statistics"}));
    }
    if (!stage.device.is_gpu) break;  // One precision shows that the part works.
  }
  std::vector<Reply> replies(plans.size());
  ForEachInParallel(plans.size(), stage.Jobs(most_bytes),
                    [&](size_t i) { replies[i] = stage.caller.Patient().Call(plans[i].second); });
  for (size_t i = 0; i < plans.size(); ++i) {
    stage.caller.report.Add(Judge(stage, plans[i].first, replies[i]));
  }
}

}  // namespace radeonml::gpu_check
