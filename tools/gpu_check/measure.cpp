#include "gpu_check/measure.h"

#include <fmt/ranges.h>

#include <utility>

namespace radeonml::gpu_check {
namespace {

constexpr double kLeastPsnr = 60;

Verdict JudgeNetwork(const Device& device, const std::string& precision, const Json& figures) {
  if (!figures.at("host_nodes").empty()) return {kFailed, "the host computed some nodes"};
  if (precision != "fp16" || !device.uses_matrix_units) return {};
  std::vector<std::string> steps;
  for (const Json& kernel : figures.at("profile")) {
    if (kernel.at("schedule") == "tiled") steps.push_back(kernel.at("step").dump());
  }
  if (steps.empty()) return {};
  return {kFailed,
          fmt::format("it fell back from matrix units in steps {}", fmt::join(steps, ", "))};
}

Verdict JudgeFrame(const Device& device, const Json& figures) {
  if (!figures.at("is_finite")) return {kFailed, "its output is not finite"};
  if (!figures.at("submitted_is_equal")) {
    return {kFailed, "the submitted frame differs from the blocking one"};
  }
  if (const double psnr = figures.at("psnr"); psnr < kLeastPsnr) {
    return {kFailed, fmt::format("it has {:.1f} dB against fp32, below {}", psnr, kLeastPsnr)};
  }
  if (device.uses_matrix_units && !figures.at("uses_matrix_units")) {
    return {kFailed, "it fell back from matrix units"};
  }
  return {};
}

}  // namespace

Command RmlOnNetwork(const Stage& stage, const std::string& subcommand, const Workload& workload,
                     const std::string& precision, const std::vector<std::string>& options) {
  std::vector<std::string> arguments = {
      subcommand,
      stage.bundle.Files(workload).model,
      "--json",
      "--precision",
      precision,
      "--shape",
      fmt::format("{}={}", workload.input, fmt::join(workload.shape, "x"))};
  arguments.insert(arguments.end(), options.begin(), options.end());
  return stage.Rml(std::move(arguments));
}

Reply BenchNetwork(const Stage& stage, const Workload& workload, const std::string& precision,
                   const std::vector<std::string>& options) {
  const Verdict admitted = stage.Admit(workload.memory_bytes);
  if (admitted.status != kPassed) return {admitted};
  // An idle card takes a good part of a second to raise its clocks.
  std::vector<std::string> all = {"--profile", "--runs", stage.device.is_gpu ? "5000" : "1",
                                  "--max-seconds", "0.75"};
  all.insert(all.end(), options.begin(), options.end());
  Reply reply = stage.caller.Call(RmlOnNetwork(stage, "bench", workload, precision, all));
  if (reply.status != kPassed) return reply;

  Json figures;
  for (const char* key : {"shapes", "runs", "min_ms", "median_ms", "load_ms", "kernels",
                          "device_bytes", "host_nodes", "profile"}) {
    figures[key] = reply.json.at(key);
  }
  double flops = 0;
  for (const Json& kernel : figures["profile"]) flops += kernel.at("flops").get<double>();
  const double ms = figures["median_ms"];
  figures["tflop_per_s"] = flops / ms / 1e9;
  return {JudgeNetwork(stage.device, precision, figures), figures};
}

Reply BenchFrame(const Stage& stage, const Frame& frame) {
  const Verdict admitted = stage.Admit(frame.memory_bytes);
  if (admitted.status != kPassed) return {admitted};
  Reply reply =
      stage.caller.Call(stage.Worker("frame", {{"frame", DescribeFrame(stage, frame)},
                                               {"seconds", stage.device.is_gpu ? 0.5 : 0}}));
  if (reply.status != kPassed) return reply;
  return {JudgeFrame(stage.device, reply.json), reply.json};
}

Json DescribeFrame(const Stage& stage, const Frame& frame) {
  const bool is_named = !frame.weights.empty() && !stage.options.tza.empty();
  return {{"filter", frame.filter},
          {"model", is_named ? stage.options.tza : frame.weights},
          {"width", frame.width},
          {"height", frame.height}};
}

}  // namespace radeonml::gpu_check
