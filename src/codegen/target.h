#pragma once

#include "codegen/schedule.h"
#include "device/device.h"

namespace radeonml::codegen {

/// All that the generator knows of a device.
struct Target {
  device::Capabilities capabilities;
  Schedule schedule = Schedule::kTiled;  ///< Never `kAuto`.
  bool is_software = false;
  bool float16_operands = false;  ///< For float32 GEMMs.
  bool is_cpu = false;         ///< The CPU device has kernels of its own, and ignores the schedule.
  int threads = 0;             ///< As `device::Info` has them, for the compiler's own work.
  bool tf32_operands = false;  ///< Whether float32 GEMMs may take them, on matrix units.
  bool float16_accumulators = false;  ///< Whether a convolution may have them, where that pays.
};

}  // namespace radeonml::codegen
