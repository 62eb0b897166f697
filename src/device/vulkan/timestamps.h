// The device's own clock.
#pragma once

#include <cstdint>
#include <vector>

#include "device/vulkan/gpu.h"

namespace radeonml::device::vulkan {

/// Times numbered intervals of command buffers.
class Timestamps {
 public:
  /// Throws `kNotImplemented` if the queue has no clock.
  Timestamps(const Gpu& gpu, uint32_t intervals);

  /// Each reads the clock once all earlier dispatches have finished.
  void RecordStart(VkCommandBuffer commands, uint32_t interval) const;
  void RecordEnd(VkCommandBuffer commands, uint32_t interval) const;

  /// The seconds of each interval, all of which must have run.
  std::vector<double> Read() const;

 private:
  const Gpu& gpu_;
  uint32_t intervals_;
  Owned<VkQueryPool> pool_;
};

}  // namespace radeonml::device::vulkan
