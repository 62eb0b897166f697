#pragma once

#include "device/device.h"
#include "device/vulkan/copier.h"
#include "device/vulkan/gpu.h"
#include "device/vulkan/memory.h"
#include "device/vulkan/queue.h"

namespace radeonml::device::vulkan {

/// What a device and its buffers, kernels and recordings share. The last of them releases it.
struct Services {
  explicit Services(Gpu opened);

  const Gpu gpu;
  Counters counters;
  Allocator allocator{gpu};
  Queue queue{gpu};
  Copier copier{gpu, allocator, queue};
  /// Every kernel's: push constants, and no descriptors.
  Owned<VkPipelineLayout> layout;
};

}  // namespace radeonml::device::vulkan
