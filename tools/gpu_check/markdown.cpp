#include "gpu_check/markdown.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <string_view>
#include <vector>

#include "cli/profile.h"
#include "cli/table.h"
#include "gpu_check/report.h"

namespace radeonml::gpu_check {
namespace {

using cli::Table;

constexpr size_t kProblemsInSummary = 12;

struct Column {
  std::string head;
  std::string key;
  std::string_view format = "{}";  ///< Of a number.
};

std::string Cell(const Json& row, const Column& column) {
  const Json value = row.value(column.key, Json(""));
  if (value.is_string()) return value;
  if (!value.is_number()) return value.dump();
  return fmt::format(fmt::runtime(column.format), value.get<double>());
}

std::string Section(std::string_view heading, const Json& rows,
                    const std::vector<Column>& columns) {
  if (rows.empty()) return "";
  Table table;
  for (const Column& column : columns) table.head.push_back(column.head);
  for (const Json& row : rows) {
    Table::Row& cells = table.rows.emplace_back();
    for (const Column& column : columns) cells.push_back(Cell(row, column));
  }
  return fmt::format("\n## {}\n\n{}", heading, table.Text());
}

Json ResultsOf(const Json& report, std::string_view part) {
  Json results = Json::array();
  for (const Json& result : report.at("results")) {
    if (result.at("part") == part) results.push_back(result);
  }
  return results;
}

/// Each timing beside PyTorch's of the same network and precision.
Json Timings(const Json& report) {
  Json timings = ResultsOf(report, "timings");
  for (const Json& theirs : ResultsOf(report, "pytorch")) {
    for (Json& ours : timings) {
      if (ours.at("name") != theirs.at("name")) continue;
      if (ours.at("status") != kPassed || theirs.at("status") != kPassed) continue;
      const double ms = theirs.at("median_ms");
      ours.update({{"pytorch_ms", ms}, {"ratio", ms / ours.at("median_ms").get<double>()}});
    }
  }
  return timings;
}

/// Those that failed come first.
std::vector<std::string> Problems(const Json& report) {
  std::vector<std::string> lines;
  for (const std::string_view status : {kFailed, kCut, kSkipped}) {
    for (const Json& result : report.at("results")) {
      if (result.at("status") != status) continue;
      lines.push_back(fmt::format("{}: {}: {}", status, Title(result), result.value("cause", "")));
    }
  }
  for (const Json& result : ResultsOf(report, "cases")) {
    for (const Json& failure : result.value("failures", Json::array())) {
      lines.push_back(fmt::format("{}: {}: {}", Title(result), failure.value("name", ""),
                                  failure.value("cause", "")));
    }
  }
  for (std::string& line : lines) std::ranges::replace(line, '\n', ' ');
  return lines;
}

std::string FirstProblems(const Json& report) {
  const std::vector<std::string> lines = Problems(report);
  if (lines.empty()) return "";
  const size_t shown = std::min(lines.size(), kProblemsInSummary);
  std::string text = "\n## Not passed\n\n";
  for (size_t i = 0; i < shown; ++i) text += fmt::format("- {:.240}\n", lines[i]);
  if (shown == lines.size()) return text;
  return text + fmt::format("- and {} more, at the end of report.md\n", lines.size() - shown);
}

std::string PyTorchHeading(const Json& report) {
  if (!report.contains("pytorch")) return "PyTorch";
  const Json& found = report.at("pytorch");
  return fmt::format("PyTorch {} on {}", found.value("version", ""), found.value("device", ""));
}

std::string Warning(const Json& report) {
  if (report.value("on_gpu", true)) return "";
  return "\n**NOT GPU FIGURES: this ran on software devices, which say nothing about a card.**\n";
}

}  // namespace

std::string Title(const Json& result) {
  std::vector<std::string> words;
  for (const char* key : {"part", "device", "name"}) words.push_back(result.value(key, ""));
  std::erase(words, "");
  return fmt::to_string(fmt::join(words, " "));
}

std::string Summary(const Json& report) {
  const Column device{"Device", "device"};
  const Column network{"Network", "name"};
  const Column status{"Status", "status"};
  const Column best{"Best, ms", "min_ms", "{:.3f}"};
  const Column median{"Median, ms", "median_ms", "{:.3f}"};
  const Column error{"Off the answer", "off_answer", "{:.1e}"};
  return fmt::format("# RadeonML's GPU check\n\nCommit {}, on {}.\n", report.value("commit", ""),
                     report.value("system", "")) +
         Warning(report) +
         Section("Schedules", ResultsOf(report, "schedules"),
                 {device, network, status, {"Off plain", "off_plain", "{:.1e}"}, error}) +
         Section(PyTorchHeading(report), ResultsOf(report, "pytorch"),
                 {network, status, best, median, error, {"Fastest as", "variant"}}) +
         Section(
             "Devices", report.at("devices"),
             {{"Device", "selector"}, {"Name", "name"}, {"Driver", "driver"}, {"Note", "note"}}) +
         Section("Timings", Timings(report),
                 {device,
                  network,
                  status,
                  best,
                  median,
                  {"TFLOP/s", "tflop_per_s", "{:.3f}"},
                  {"Kernels", "kernels"},
                  {"Load, ms", "load_ms", "{:.0f}"},
                  {"PyTorch, ms", "pytorch_ms", "{:.3f}"},
                  {"PyTorch / ours", "ratio", "{:.3g}"}}) +
         Section("Interop", ResultsOf(report, "interop"), {device, {"Of", "name"}, status}) +
         Section("Cases", ResultsOf(report, "cases"),
                 {device,
                  {"Suite", "name"},
                  status,
                  {"Passed", "passed"},
                  {"Failed", "failed"},
                  {"Skipped", "skipped"},
                  {"Not run", "not_run"}}) +
         FirstProblems(report) +
         fmt::format("\n**Status: {}**, after {:.0f} s.\n", report.value("status", ""),
                     report.value("seconds", 0.0)) +
         Warning(report);
}

std::string Details(const Json& report) {
  std::string text;
  for (const Json& timing : ResultsOf(report, "timings")) {
    if (!timing.contains("profile")) continue;
    text += fmt::format("\n## Kernels of {} on {}\n\n{}", timing.value("name", ""),
                        timing.value("device", ""), cli::ProfileTable(timing.at("profile")));
  }
  const std::vector<std::string> problems = Problems(report);
  if (problems.empty()) return text;
  return text + fmt::format("\n## All that has not passed\n\n- {}\n", fmt::join(problems, "\n- "));
}

}  // namespace radeonml::gpu_check
