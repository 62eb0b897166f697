// The processor as a device. It needs no driver, and no compiler at run time.
#pragma once

#include "device/registry.h"

namespace radeonml::device::cpu {

Candidate Discover();
/// With just so many threads, whatever the process may use.
std::shared_ptr<Device> Open(int threads);

/// Runs one kernel on this thread, with no device.
void RunAlone(const std::shared_ptr<const executable::cpu::Kernel>& kernel,
              std::vector<std::byte> arguments);

}  // namespace radeonml::device::cpu
