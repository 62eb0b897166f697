// The networks' times, one process at a time, so that each has the card to itself.
#include <fmt/ranges.h>

#include <utility>

#include "cli/profile.h"
#include "gpu_check/stage.h"

namespace radeonml::gpu_check {
namespace {

Reply Bench(const Stage& stage, const Workload& workload, const std::string& precision) {
  const Verdict admitted = stage.Admit(workload);
  if (admitted.status != kPassed) return {admitted};
  // An idle card takes a good part of a second to raise its clocks.
  return stage.caller.Call(
      stage.Rml({"bench", stage.bundle.Files(workload).model, "--json", "--profile", "--precision",
                 precision, "--shape", fmt::to_string(fmt::join(workload.shape, "x")), "--runs",
                 stage.device.is_gpu ? "5000" : "1", "--max-seconds", "0.75"}));
}

void Time(const Stage& stage, const Workload& workload, const std::string& precision) {
  const Reply reply = Bench(stage, workload, precision);
  Json result = stage.Result(fmt::format("{} {}", workload.name, precision), reply);
  if (reply.status != kPassed) return stage.caller.report.Add(std::move(result));

  for (const char* key : {"shapes", "runs", "min_ms", "median_ms", "load_ms", "kernels",
                          "device_bytes", "host_nodes", "profile"}) {
    result[key] = reply.json.at(key);
  }
  double flops = 0;
  for (const Json& kernel : result["profile"]) flops += kernel.at("flops").get<double>();
  const double ms = result["median_ms"];
  result["tflop_per_s"] = flops / ms / 1e9;
  if (!result["host_nodes"].empty()) {
    result.update({{"status", kFailed}, {"cause", "the host computed some nodes"}});
  }
  const std::string remark =
      fmt::format("{:.3f} ms{}\n\n{}", ms, stage.device.is_gpu ? "" : ", NOT ON A GPU",
                  cli::ProfileTable(result["profile"]));
  stage.caller.report.Add(std::move(result), remark);
}

}  // namespace

void TimeNetworks(const Stage& stage) {
  for (const std::string& precision : stage.Precisions()) {
    for (const Workload& workload : stage.Workloads()) Time(stage, workload, precision);
  }
}

}  // namespace radeonml::gpu_check
