#pragma once

#include <cstddef>
#include <mutex>
#include <span>

#include "device/vulkan/gpu.h"
#include "device/vulkan/memory.h"
#include "device/vulkan/queue.h"

namespace radeonml::device::vulkan {

/// Copies that follow all submitted work and are complete on return. Any thread may use it.
class Copier {
 public:
  /// Memory that is not mapped is reached in pieces of this size.
  static constexpr size_t kStagingBytes = size_t{8} << 20;

  Copier(const Gpu& gpu, const Allocator& allocator, Queue& queue);

  void Write(const Allocation& to, size_t offset, std::span<const std::byte> bytes);
  void Read(const Allocation& from, size_t offset, std::span<std::byte> bytes);
  void Copy(const Allocation& from, const Allocation& to, size_t bytes);

 private:
  /// These two need `mutex_`.
  const Allocation& Staging();
  void Run(const Allocation& from, const Allocation& to, VkBufferCopy region);

  const Gpu& gpu_;
  const Allocator& allocator_;
  Queue& queue_;
  std::mutex mutex_;
  CommandPool pool_;
  VkCommandBuffer commands_;
  Allocation staging_;
};

}  // namespace radeonml::device::vulkan
