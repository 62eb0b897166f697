#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <optional>

#include "device/device.h"
#include "device/vulkan/copier.h"
#include "device/vulkan/gpu.h"
#include "device/vulkan/memory.h"
#include "device/vulkan/queue.h"

namespace radeonml::device::vulkan {

/// What it takes to run kernels, beyond compiling them.
struct Engine {
  Engine(const Gpu& gpu, Counters& counters)
      : allocator(gpu), queue(gpu, counters), copier(gpu, allocator, queue) {}

  Allocator allocator;
  Queue queue;
  Copier copier;
};

/// What a device and its buffers, kernels and recordings share. The last of them releases it.
class Services {
 public:
  explicit Services(Gpu gpu);

  const Gpu& gpu() const { return gpu_; }
  Counters& counters() { return counters_; }
  /// Starts on first use. RADV can pose as any AMD card to show what its compiler makes of a
  /// kernel, and then has neither memory nor semaphores.
  Engine& engine();

  /// The application's submissions may be using buffers or kernels that nobody holds for them.
  void Unsettle() noexcept { ++unsettlings_; }
  /// Waits for those submissions, so that a buffer or a kernel can be destroyed.
  void Settle() noexcept;

 private:
  Gpu gpu_;
  Counters counters_;
  std::mutex engine_mutex_;
  std::optional<Engine> engine_;
  std::atomic<uint64_t> unsettlings_ = 0;
  std::atomic<uint64_t> settled_ = 0;  ///< How many of them a wait has followed.
};

}  // namespace radeonml::device::vulkan
