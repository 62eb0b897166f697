// What each kernel of one run took.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "session/summary.h"

namespace radeonml::session {

struct KernelTime {
  std::string schedule;
  std::string operators;  ///< "Conv + Relu"
  std::string nodes;      ///< A line for each.
  std::string result;
  double seconds = 0;
  double flops = 0;
  uint64_t bytes = 0;
};

/// `seconds` has one for each step. Those on the host are left out, and those that run once
/// for each size.
std::vector<KernelTime> KernelTimes(const PlanSummary& plan, std::span<const double> seconds);

/// In the Trace Event Format of Chrome and Perfetto, with the kernels end to end.
std::string ChromeTrace(std::span<const KernelTime> kernels, const std::string& device);

}  // namespace radeonml::session
