#include "gpu_check/markdown.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>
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

/// Each timing beside PyTorch's best of the same network and precision, compiled or not.
Json Timings(const Json& report) {
  Json timings = ResultsOf(report, "timings");
  for (const Json& theirs : ResultsOf(report, "pytorch")) {
    for (Json& ours : timings) {
      const std::string name = ours.at("name");
      if (theirs.at("name") != name && theirs.at("name") != name + " compiled") continue;
      if (!ours.contains("median_ms") || theirs.at("status") != kPassed) continue;
      const double ms = theirs.at("median_ms");
      if (ms > ours.value("pytorch_ms", ms)) continue;
      ours.update({{"pytorch_ms", ms},
                   {"ratio", ms / ours.at("median_ms").get<double>()},
                   {"pytorch_as", theirs.value("variant", "")}});
    }
  }
  return timings;
}

/// A column for each variant, and a row for each thing that they were timed on.
std::string Variants(const Json& report) {
  std::vector<Column> columns = {{"Device", "device"}, {"Of", "subject"}};
  Json rows = Json::array();
  for (const Json& result : ResultsOf(report, "variants")) {
    if (!result.contains("variant")) continue;
    const std::string variant = result.at("variant");
    const std::string key = "as " + variant;
    if (std::ranges::count(columns, key, &Column::key) == 0) columns.push_back({variant, key});
    if (rows.empty() || rows.back().contains(key)) {
      rows.push_back({{"device", result.at("device")}, {"subject", result.at("subject")}});
    }
    std::string cell = result.at("status");
    if (cell == kPassed) cell = fmt::format("{:.3f}", result.value("median_ms", 0.0));
    if (result.contains("spread"))
      cell += fmt::format(" ({:.1f}%)", 100 * result.value("spread", 0.0));
    rows.back()[key] = cell;
  }
  return Section("Variants: the better median in ms, and the gap between two rounds", rows,
                 columns);
}

/// The parts whose results have no figures, and are many: how many have each status.
Json Counts(const Json& report) {
  Json rows = Json::array();
  for (const char* part : {"spills", "repeats", "schedules", "interop", "sanitizer", "ncu"}) {
    std::map<std::string, Json> by_device;
    for (const Json& result : ResultsOf(report, part)) {
      const std::string device = result.at("device");
      const std::string status = result.at("status");
      Json& row =
          by_device.try_emplace(device, Json{{"part", part}, {"device", device}}).first->second;
      row[status] = row.value(status, 0) + 1;
    }
    for (const auto& [device, row] : by_device) rows.push_back(row);
  }
  return rows;
}

Json Cases(const Json& report) {
  Json results = ResultsOf(report, "matrix");
  for (const Json& result : ResultsOf(report, "cases")) results.push_back(result);
  return results;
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
  for (const Json& result : Cases(report)) {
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
  const Column median{"Median, ms", "median_ms", "{:.3f}"};
  const Column passed{"Passed", "passed"};
  const Column failed{"Failed", "failed"};
  const Column skipped{"Skipped", "skipped"};
  std::string text = fmt::format("# RadeonML's GPU check\n\nCommit {}, on {}.\n",
                                 report.value("commit", ""), report.value("system", ""));
  text += Warning(report);
  text +=
      Section("Devices", report.at("devices"),
              {{"Device", "selector"}, {"Name", "name"}, {"Driver", "driver"}, {"Note", "note"}});
  text +=
      Section("Cases", Cases(report),
              {device, {"Suite", "name"}, status, passed, failed, skipped, {"Not run", "not_run"}});
  text += Section("Checks", Counts(report),
                  {device, {"Part", "part"}, passed, failed, skipped, {"Cut", "cut"}});
  text += Section("Autotuning", ResultsOf(report, "tuner"),
                  {device,
                   network,
                   status,
                   {"Untuned, ms", "untuned_ms", "{:.3f}"},
                   median,
                   {"Gain", "gain", "{:.3g}"}});
  text += Variants(report);
  text += Section("Timings", Timings(report),
                  {device,
                   network,
                   status,
                   {"Best, ms", "min_ms", "{:.3f}"},
                   median,
                   {"TFLOP/s", "tflop_per_s", "{:.3f}"},
                   {"Kernels", "kernels"},
                   {"Load, ms", "load_ms", "{:.0f}"},
                   {"PyTorch, ms", "pytorch_ms", "{:.3f}"},
                   {"PyTorch / ours", "ratio", "{:.3g}"},
                   {"PyTorch as", "pytorch_as"}});
  text += Section("Frames", ResultsOf(report, "frames"),
                  {device,
                   {"Frame", "name"},
                   status,
                   {"Blocking, ms", "median_ms", "{:.3f}"},
                   {"Submitted, ms", "submitted_ms", "{:.3f}"},
                   {"fp32, ms", "fp32_ms", "{:.3f}"},
                   {"Against fp32, dB", "psnr", "{:.1f}"},
                   {"First, ms", "first_ms", "{:.0f}"},
                   {"Tiles", "tiles"},
                   {"Matrix units", "uses_matrix_units"}});
  text += FirstProblems(report);
  text += fmt::format("\n**Status: {}**, after {:.0f} s.\n", report.value("status", ""),
                      report.value("seconds", 0.0));
  return text + Warning(report);
}

std::string Details(const Json& report) {
  const Column device{"Device", "device"};
  const Column network{"Network", "name"};
  const Column status{"Status", "status"};
  const Column error{"Off the answer", "off_answer", "{:.1e}"};
  std::string text = Section(PyTorchHeading(report), ResultsOf(report, "pytorch"),
                             {network,
                              status,
                              {"Best, ms", "min_ms", "{:.3f}"},
                              {"Median, ms", "median_ms", "{:.3f}"},
                              error,
                              {"Fastest as", "variant"}});
  text += Section("Repeats", ResultsOf(report, "repeats"),
                  {device, {"Of", "name"}, status, {"Runs", "runs"}, {"Differing", "differing"}});
  text += Section("Schedules", ResultsOf(report, "schedules"),
                  {device,
                   network,
                   status,
                   {"Off plain", "off_plain", "{:.1e}"},
                   error,
                   {"Off PyTorch", "off_pytorch", "{:.1e}"}});
  text += Section("Interop", ResultsOf(report, "interop"), {device, {"Of", "name"}, status});
  for (const Json& result : report.at("results")) {
    if (!result.contains("profile")) continue;
    text += fmt::format("\n## Kernels of {}\n\n{}", Title(result),
                        cli::ProfileTable(result.at("profile")));
  }
  const std::vector<std::string> problems = Problems(report);
  if (problems.empty()) return text;
  return text + fmt::format("\n## All that has not passed\n\n- {}\n", fmt::join(problems, "\n- "));
}

}  // namespace radeonml::gpu_check
