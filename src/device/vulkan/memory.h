// Buffers carved from large blocks, since a driver may allow as few as 4,096 allocations.
#pragma once

#include <cstddef>
#include <cstdint>

#include "device/vulkan/gpu.h"

struct VmaAllocator_T;

namespace radeonml::device::vulkan {

enum class Placement : uint8_t {
  kDevice,  ///< For kernels. It is mapped only on unified memory.
  kHost,    ///< For copies to and from the device. It is always mapped.
};

struct Allocation {
  Owned<VkBuffer> buffer;
  std::byte* mapped = nullptr;  ///< Coherent: it needs no flushing.
  uint64_t address = 0;         ///< For `kDevice`.
};

/// Any thread may use it. It must outlive its allocations.
class Allocator {
 public:
  explicit Allocator(const Gpu& gpu);

  Allocation Allocate(size_t bytes, Placement placement) const;

 private:
  const Gpu& gpu_;
  Owned<VmaAllocator_T*> allocator_;
};

}  // namespace radeonml::device::vulkan
