#include "cli/overview.h"

#include <algorithm>

namespace radeonml::cli {
namespace {

std::vector<std::string> HostNodes(const Json& plan) {
  std::vector<std::string> nodes;
  for (const Json& step : plan.at("steps")) {
    if (!step.at("on_host")) continue;
    for (const std::string node : step.at("nodes")) {
      if (std::ranges::count(nodes, node) == 0) nodes.push_back(node);
    }
  }
  return nodes;
}

size_t CountKernels(const Json& plan) {
  size_t count = 0;
  for (const Json& step : plan.at("steps")) {
    if (!step.at("on_host")) count += step.at("times").get<size_t>();
  }
  return count;
}

}  // namespace

void PrintOverview(rml_context context, std::span<const ShapedInput> inputs, const Json& plan) {
  PrintLine("device:  {}", DescribeDevice(context));
  for (const ShapedInput& input : inputs) {
    PrintLine("input:   {:?} {}", input.name, DescribeInput(input));
  }
  PrintLine("kernels: {}", CountKernels(plan));
  for (const std::string& node : HostNodes(plan)) PrintLine("on host: {}", node);
}

Json OverviewJson(rml_context context, std::span<const ShapedInput> inputs, const Json& plan) {
  Json json = DeviceJson(context);
  json["shapes"] = Json::object();
  for (const ShapedInput& input : inputs) json["shapes"][input.name] = input.dims;
  json["kernels"] = CountKernels(plan);
  json["host_nodes"] = HostNodes(plan);
  return json;
}

std::set<std::string> SchedulesOf(const Json& plan) {
  std::set<std::string> schedules;
  for (const Json& step : plan.at("steps")) schedules.insert(step.at("schedule"));
  return schedules;
}

}  // namespace radeonml::cli
