// The parts of the check. A stage is one part on one device.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "gpu_check/bundle.h"
#include "gpu_check/caller.h"
#include "gpu_check/devices.h"
#include "gpu_check/options.h"

namespace radeonml::gpu_check {

/// How far PyTorch's output may be from ours, as a share of the largest value. It only has to show
/// that the network is the same one: in float16, PyTorch rounds every value.
constexpr double kPyTorchTolerance = 3e-2;

struct Stage {
  std::string part;
  const Options& options;
  const Bundle& bundle;
  Device device;
  Caller caller;
  std::filesystem::path programs = bundle.programs();  ///< A variant may have its own.

  /// `rml ARGUMENTS...` on the device.
  Command Rml(std::vector<std::string> arguments) const;
  /// A job of worker/jobs.h on the device.
  Command Worker(const std::string& kind, Json job) const;

  /// Those that the options choose, or else those that suit the device.
  std::vector<Workload> Workloads(bool with_built_ins = false) const;
  std::vector<Frame> Frames() const;
  /// The same, but unless the options choose, only the first size of each.
  std::vector<Workload> OneOfEachNetwork(bool with_built_ins = false) const;
  std::vector<Frame> OneOfEachFilter() const;
  /// "fp16" and "fp32", or the one that the options choose.
  std::vector<std::string> Precisions() const;
  /// Whether work can start: the device has the memory, and the stage has time left.
  Verdict Admit(uint64_t memory_bytes) const;

  /// The stage with one of `shares` equal shares of the time that it has left.
  Stage Share(double shares) const;

  /// How many processes to run at once, if each needs this much of the device besides its context.
  size_t Jobs(uint64_t memory_bytes) const;

  Json Result(const std::string& name, const Verdict& verdict) const;
  /// With the reply's figures.
  Json Measured(const std::string& name, const Reply& reply) const;
  /// The reply's time for the terminal, if it has one.
  std::string Remark(const Reply& reply) const;
};

/// Makes a skip of the failure to force the matrix schedule on a device that has no such units.
Verdict ExcuseMissingMatrixUnits(const Verdict& verdict);

/// Calls `function` for 0 to `count` - 1, on `threads` threads.
void ForEachInParallel(size_t count, size_t threads, const std::function<void(size_t)>& function);

/// The suites of the stage's part.
void RunCases(const Stage& stage);
void TimeFrames(const Stage& stage);
void TimeNetworks(const Stage& stage);
void FindSpills(const Stage& stage);
void TimePyTorch(const Stage& whole);
void TimeVariants(const Stage& stage);
void CompareRepeats(const Stage& stage);
void CompareSchedules(const Stage& stage);
void CheckInterop(const Stage& stage);
void RunTuner(const Stage& stage);
void RunSanitizer(const Stage& stage);
void RunProfiler(const Stage& stage);

}  // namespace radeonml::gpu_check
