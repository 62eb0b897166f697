#pragma once

#include "codegen/leaning.h"
#include "codegen/schedule.h"
#include "device/device.h"

namespace radeonml::codegen {

struct Tiling;

/// All that the generator knows of a device.
struct Target {
  device::Capabilities capabilities;
  Schedule schedule = Schedule::kTiled;  ///< Never `kAuto`.
  bool is_software = false;
  bool float16_operands = false;  ///< For float32 products.
  /// Indexes with 64 bits even where 32 would do, so that tests reach that code with small tensors.
  bool always_wide = false;
  Leaning leaning;
  /// In place of the tiling that suits a product's sizes, so that a small one can test it.
  const Tiling* forced_tiling = nullptr;
};

}  // namespace radeonml::codegen
