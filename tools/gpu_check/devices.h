// Finding the devices to check, even where their drivers are installed but not registered.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "gpu_check/bundle.h"
#include "gpu_check/caller.h"
#include "gpu_check/options.h"

namespace radeonml::gpu_check {

struct Device {
  std::string selector;
  std::string name;
  bool is_gpu = false;
  uint64_t memory_bytes = 0;
  Variables variables;             ///< What `rml` needs to find it.
  bool uses_matrix_units = false;  ///< By default. A software device that has some prefers `lanes`.

  bool is_cuda() const { return selector.starts_with("cuda"); }
};

/// Those that the options name; else the best GPU of each back end; else, with no GPU at all, a
/// software device of each. Reports all that it sees, and each back end that it has to leave out.
std::vector<Device> ChooseDevices(const Options& options, const Bundle& bundle,
                                  const Caller& caller);

}  // namespace radeonml::gpu_check
