#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "device/device.h"
#include "device/vulkan/buffer.h"
#include "device/vulkan/queue.h"
#include "device/vulkan/services.h"

namespace radeonml::device::vulkan {

class VulkanRecording final : public Recording {
 public:
  VulkanRecording(std::shared_ptr<Services> services, std::span<const Launch> launches);

  void Submit() override;
  void Wait() override { in_flight_.Wait(); }

 private:
  /// Returns the push constants of each launch: its arguments, or their address in `spilled_`.
  std::vector<std::vector<std::byte>> PlaceArguments(std::span<const Launch> launches);

  std::shared_ptr<Services> services_;
  std::optional<VulkanBuffer> spilled_;
  CommandPool pool_;
  std::vector<VkCommandBuffer> batches_;
  Submissions in_flight_;  ///< Last, so that it waits before the rest is freed.
};

}  // namespace radeonml::device::vulkan
