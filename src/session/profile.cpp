#include "session/profile.h"

#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "base/error.h"

namespace radeonml::session {

std::vector<KernelTime> KernelTimes(const PlanSummary& plan, std::span<const double> seconds) {
  Expect(seconds.size() == plan.steps.size(), "a time for each step");
  std::vector<KernelTime> kernels;
  for (size_t i = 0; i < seconds.size(); ++i) {
    const StepSummary& step = plan.steps[i];
    if (!step.kernel || step.times == 0) continue;
    std::vector<std::string> operators;
    std::vector<std::string> nodes;
    for (const auto& node : step.nodes) {
      operators.push_back(node->op);
      nodes.push_back(Describe(*node));
    }
    kernels.push_back({step.schedule, fmt::to_string(fmt::join(operators, " + ")),
                       fmt::to_string(fmt::join(nodes, "\n")), step.result, seconds[i], step.flops,
                       step.bytes});
  }
  return kernels;
}

std::string ChromeTrace(std::span<const KernelTime> kernels, const std::string& device) {
  using Json = nlohmann::json;
  Json events = Json::array();
  events.push_back(
      {{"ph", "M"}, {"pid", 1}, {"name", "process_name"}, {"args", {{"name", device}}}});
  for (double start = 0; const KernelTime& kernel : kernels) {
    const auto rate = [&](double amount) {
      return kernel.seconds > 0 ? amount / kernel.seconds : 0;
    };
    events.push_back({{"ph", "X"},
                      {"pid", 1},
                      {"tid", 1},
                      {"name", kernel.operators.empty() ? "copy" : kernel.operators},
                      {"cat", kernel.schedule},
                      {"ts", 1e6 * start},
                      {"dur", 1e6 * kernel.seconds},
                      {"args",
                       {{"nodes", kernel.nodes},
                        {"result", kernel.result},
                        {"tflop_per_s", rate(kernel.flops) / 1e12},
                        {"gb_per_s", rate(kernel.bytes) / 1e9}}}});
    start += kernel.seconds;
  }
  return Json{{"traceEvents", events}}.dump(-1, ' ', /*ensure_ascii=*/true,
                                            Json::error_handler_t::replace);
}

}  // namespace radeonml::session
