#pragma once

#include <string>
#include <vector>

#include "gpu_check/bundle.h"
#include "gpu_check/options.h"

namespace radeonml::gpu_check {

constexpr int kExitPassed = 0;
constexpr int kExitFailed = 1;  ///< Or nothing could run.
constexpr int kExitUsage = 2;
constexpr int kExitCut = 3;  ///< Nothing failed, but not everything ran.

std::vector<std::string> PartNames();

/// Runs the parts, and returns the exit status.
int Check(const Options& options, const Bundle& bundle);

}  // namespace radeonml::gpu_check
