// Command buffers, and the queue that runs them in order.
#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>

#include "device/vulkan/gpu.h"

namespace radeonml::device::vulkan {

/// Later commands wait for all earlier ones, and see what they wrote.
void RecordBarrier(const Gpu& gpu, VkCommandBuffer commands);

/// Makes command buffers that wait for all earlier work and show their results to the host, so
/// that no caller reasons about what ran before or runs after. One thread at a time may use it.
class CommandPool {
 public:
  explicit CommandPool(const Gpu& gpu);

  /// The command buffer lives as long as the pool.
  VkCommandBuffer Allocate();
  /// Discards what the command buffer held.
  void Begin(VkCommandBuffer commands);
  void End(VkCommandBuffer commands);

 private:
  const Gpu& gpu_;
  Owned<VkCommandPool> pool_;
};

/// Any thread may use it.
class Queue {
 public:
  explicit Queue(const Gpu& gpu);

  void WaitForAll() const { Wait(last_); }

 private:
  friend class Submissions;

  /// Names a submission and all before it. 0 names none.
  using Ticket = uint64_t;

  /// Sets `ticket` before it throws anything, so that what did start can be waited for.
  void Submit(VkCommandBuffer commands, Ticket& ticket);
  void Wait(Ticket ticket) const;
  VkResult TryWait(Ticket ticket) const noexcept;

  const Gpu& gpu_;
  Owned<VkSemaphore> timeline_;
  std::mutex mutex_;
  std::atomic<Ticket> last_ = 0;
};

/// Work in flight. It is waited for at the latest on destruction, so what it uses can then be
/// freed.
class Submissions {
 public:
  explicit Submissions(Queue& queue) : queue_(queue) {}
  /// The wait fails only on a lost device, which no longer uses anything.
  ~Submissions() { queue_.TryWait(last_); }
  Submissions(const Submissions&) = delete;
  Submissions& operator=(const Submissions&) = delete;

  void Add(VkCommandBuffer commands) { queue_.Submit(commands, last_); }
  void Wait() const { queue_.Wait(last_); }

 private:
  Queue& queue_;
  Queue::Ticket last_ = 0;
};

}  // namespace radeonml::device::vulkan
