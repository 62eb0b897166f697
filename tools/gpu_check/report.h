// What the check has found so far, on the terminal and in its files.
#pragma once

#include <filesystem>
#include <fstream>
#include <mutex>
#include <string>
#include <string_view>

#include "cli/output.h"
#include "gpu_check/process.h"

namespace radeonml::gpu_check {

using cli::Json;

// The status of a result.
constexpr std::string_view kPassed = "passed";
constexpr std::string_view kFailed = "failed";
constexpr std::string_view kCut = "cut";          ///< Not finished, so nothing is known.
constexpr std::string_view kSkipped = "skipped";  ///< The machine cannot run it.

/// Where Nsight Compute's output goes, beside the report.
constexpr std::string_view kCountersFile = "ncu.txt";

/// Keeps report.json, report.md and log.txt up to date. Any thread may use it.
class Report {
 public:
  /// `facts` are the report's first members.
  Report(std::filesystem::path folder, Json facts);

  void SetFact(const std::string& name, Json value);

  /// A result has a `part`, a `device`, a `name`, a `status` and perhaps a `cause`. `Add` prints
  /// it, with `remark`. Both replace a draft of the same part, device and name.
  void Add(Json result, std::string_view remark = "");
  void Draft(Json result);

  void Say(std::string_view text);
  /// Keeps what a program wrote to its standard error. A failed self-test in it is a failed result,
  /// since the program itself falls back to other kernels and passes.
  void Log(const Command& command, const Outcome& outcome);

  /// Prints the summary, and returns the status of the whole.
  std::string_view Finish();

 private:
  void Put(Json result);
  void Append(std::string_view text);
  void Save();
  double Elapsed() const { return Seconds(Clock::now() - start_).count(); }

  std::mutex mutex_;
  std::filesystem::path folder_;
  Json json_;
  std::ofstream log_;
  Moment start_ = Clock::now();
};

}  // namespace radeonml::gpu_check
