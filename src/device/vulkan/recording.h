#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "device/device.h"
#include "device/vulkan/buffer.h"
#include "device/vulkan/queue.h"
#include "device/vulkan/services.h"
#include "device/vulkan/timestamps.h"

namespace radeonml::device::vulkan {

class VulkanRecording final : public Recording, public Work {
 public:
  /// In a `timed` recording every launch waits, and is timed.
  VulkanRecording(std::shared_ptr<Services> services, std::span<const Launch> launches,
                  bool timed = false);

  void Submit() override;
  void Wait() override { in_flight_.Wait(); }
  void Run() override;
  bool WaitFor(std::chrono::nanoseconds timeout) override { return in_flight_.Wait(timeout); }
  /// Of each launch, once a run of a timed recording has finished.
  std::vector<double> Seconds() const;

 private:
  std::shared_ptr<Services> services_;
  std::optional<VulkanBuffer> spilled_;
  size_t launch_count_;
  /// An interval for each dispatch, so that a launch's time has no gap between submissions in it.
  std::optional<Timestamps> timestamps_;
  std::vector<size_t> launch_of_dispatch_;
  CommandPool pool_;
  std::vector<VkCommandBuffer> batches_;
  Submissions in_flight_;  ///< Last, so that it waits before the rest is freed.
};

}  // namespace radeonml::device::vulkan
