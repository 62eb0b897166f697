#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "device/device.h"
#include "device/vulkan/services.h"

namespace radeonml::device::vulkan {

class VulkanKernel final : public Kernel {
 public:
  VulkanKernel(std::shared_ptr<Services> services, const KernelSource& source);
  ~VulkanKernel() override { services_->Settle(); }

  std::string Disassemble() const override;
  KernelStatistics Statistics() const override;

  const Services& services() const { return *services_; }
  VkPipeline pipeline() const { return pipeline_.get(); }
  VkPipelineLayout layout() const { return layout_.get(); }
  size_t argument_bytes() const { return argument_bytes_; }

 private:
  Owned<VkPipeline> CreatePipeline(VkPipelineCache cache, VkPipelineCreateFlags flags = 0) const;

  std::shared_ptr<Services> services_;
  size_t argument_bytes_;
  bool needs_full_subgroups_;
  std::vector<uint32_t> spirv_;
  Owned<VkPipelineLayout> layout_;
  Owned<VkPipeline> pipeline_;
};

}  // namespace radeonml::device::vulkan
