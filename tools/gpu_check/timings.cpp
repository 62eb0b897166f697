// The networks' times, one process at a time, so that each has the card to itself.
#include <fmt/format.h>

#include "cli/profile.h"
#include "gpu_check/measure.h"

namespace radeonml::gpu_check {

void TimeNetworks(const Stage& stage) {
  for (const std::string& precision : stage.Precisions()) {
    for (const Workload& workload : stage.Workloads()) {
      const Reply reply = BenchNetwork(stage, workload, precision);
      std::string remark = stage.Remark(reply);
      if (!remark.empty()) remark += "\n\n" + cli::ProfileTable(reply.json.at("profile"));
      stage.caller.report.Add(stage.Measured(fmt::format("{} {}", workload.name, precision), reply),
                              remark);
    }
  }
}

}  // namespace radeonml::gpu_check
