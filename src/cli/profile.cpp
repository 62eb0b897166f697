#include "cli/profile.h"

#include <fmt/ranges.h>

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "base/error.h"
#include "cli/table.h"

namespace radeonml::cli {
namespace {

/// The rates are 0 for a kernel that is too short for the clock to measure.
Json Rates(double seconds, double flops, uint64_t bytes) {
  const auto per_second = [&](double amount) { return seconds > 0 ? amount / seconds : 0; };
  return {{"ms", seconds * 1e3},
          {"flops", flops},
          {"bytes", bytes},
          {"tflop_per_s", per_second(flops) / 1e12},
          {"gb_per_s", per_second(bytes) / 1e9}};
}

/// Names the first node in full, and only the operators of the others.
std::string NodesInShort(const Json& kernel) {
  std::vector<std::string> words = kernel.value("operators", std::vector<std::string>());
  if (!words.empty()) words[0] = kernel.at("nodes").at(0);
  return fmt::to_string(fmt::join(words, " + "));
}

Table::Row RowOf(const std::string& step, const Json& kernel, double total_ms) {
  const double ms = kernel.at("ms");
  const double tflops = kernel.at("tflop_per_s");
  return {step,
          kernel.value("schedule", ""),
          fmt::format("{:.4f}", ms),
          fmt::format("{:.1f}", total_ms > 0 ? 100 * ms / total_ms : 0),
          tflops > 0 ? fmt::format("{:.3f}", tflops) : "",
          fmt::format("{:.1f}", kernel.at("gb_per_s").get<double>()),
          NodesInShort(kernel)};
}

}  // namespace

Json ProfileJson(const Json& plan, std::span<const double> seconds) {
  Json profile = Json::array();
  for (size_t i = 0; i < plan.at("steps").size(); ++i) {
    const Json& step = plan.at("steps").at(i);
    if (step.at("on_host") || step.at("times") == 0) continue;
    Expect(profile.size() < seconds.size(), "a time for each kernel");
    Json kernel = {{"step", i}};
    for (const char* key : {"schedule", "nodes", "operators", "result", "groups"}) {
      kernel[key] = step.at(key);
    }
    kernel.update(Rates(seconds[profile.size()], step.at("flops"), step.at("bytes")));
    profile.push_back(std::move(kernel));
  }
  return profile;
}

std::string ProfileTable(const Json& profile) {
  double ms = 0;
  double flops = 0;
  uint64_t bytes = 0;
  for (const Json& kernel : profile) {
    ms += kernel.at("ms").get<double>();
    flops += kernel.at("flops").get<double>();
    bytes += kernel.at("bytes").get<uint64_t>();
  }
  Table table{{"Step", "Schedule", "ms", "%", "TFLOP/s", "GB/s", "Nodes"}};
  for (const Json& kernel : profile) {
    table.rows.push_back(RowOf(kernel.at("step").dump(), kernel, ms));
  }
  table.rows.push_back(RowOf("all", Rates(ms / 1e3, flops, bytes), ms));
  return table.Text();
}

}  // namespace radeonml::cli
