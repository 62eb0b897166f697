// What autotuning gains over the default tiles.
#include <fmt/format.h>

#include <algorithm>

#include "gpu_check/measure.h"

namespace radeonml::gpu_check {
namespace {

Reply Tune(Stage stage, const Workload& workload, const std::string& precision) {
  Reply untuned = BenchNetwork(stage, workload, precision);
  if (!untuned.json.contains("median_ms")) return untuned;
  // The tuner is silent, and may overrun by a batch of candidates. The timing comes after it.
  const Seconds left = stage.caller.limits.deadline - Clock::now();
  const Seconds tuning = std::clamp(left / 2, Seconds::zero(), Seconds(120));
  stage.caller.limits.patience += tuning;
  Reply tuned =
      BenchNetwork(stage, workload, precision, {"--tune", fmt::format("{:.1f}", tuning.count())});
  if (!tuned.json.is_object()) return tuned;
  const double before = untuned.json.at("median_ms");
  const double after = tuned.json.at("median_ms");
  tuned.json.update(
      {{"untuned_ms", before}, {"gain", before / after}, {"tuning_seconds", tuning.count()}});
  return tuned;
}

}  // namespace

void RunTuner(const Stage& stage) {
  const std::string precision = stage.Precisions().front();
  const std::vector<Workload> workloads = stage.OneOfEachNetwork();
  for (size_t i = 0; i < workloads.size(); ++i) {
    const Reply reply = Tune(stage.Share(workloads.size() - i), workloads[i], precision);
    stage.caller.report.Add(
        stage.Measured(fmt::format("{} {}", workloads[i].name, precision), reply),
        stage.Remark(reply));
  }
}

}  // namespace radeonml::gpu_check
