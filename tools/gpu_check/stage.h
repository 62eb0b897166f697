// The parts of the check. A stage is one part on one device.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "gpu_check/bundle.h"
#include "gpu_check/caller.h"
#include "gpu_check/devices.h"
#include "gpu_check/options.h"

namespace radeonml::gpu_check {

struct Stage {
  std::string part;
  const Options& options;
  const Bundle& bundle;
  const Device& device;
  Caller caller;

  /// `rml ARGUMENTS...` on the device.
  Command Rml(std::vector<std::string> arguments) const;

  /// Those that the options choose, or else those that suit the device.
  std::vector<Workload> Workloads() const;
  /// "fp16" and "fp32", or the one that the options choose.
  std::vector<std::string> Precisions() const;
  /// Whether it can start: the device has the memory, and the stage has time left.
  Verdict Admit(const Workload& workload) const;

  /// How many processes to run at once, if each needs this much of the device besides its context.
  size_t Jobs(uint64_t memory_bytes) const;

  Json Result(const std::string& name, const Verdict& verdict) const;
};

/// Makes a skip of the failure to force the matrix schedule on a device that has no such units.
Verdict ExcuseMissingMatrixUnits(const Verdict& verdict);

/// Calls `function` for 0 to `count` - 1, on `threads` threads.
void ForEachInParallel(size_t count, size_t threads, const std::function<void(size_t)>& function);

void RunCases(const Stage& stage);
void CheckInterop(const Stage& stage);
void TimeNetworks(const Stage& stage);
void CompareSchedules(const Stage& stage);
void TimePyTorch(const Stage& stage);

}  // namespace radeonml::gpu_check
