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

  const Services& services() const { return *services_; }
  VkPipeline pipeline() const { return pipeline_.get(); }
  size_t argument_bytes() const { return argument_bytes_; }

 private:
  std::shared_ptr<Services> services_;
  size_t argument_bytes_;
  std::vector<uint32_t> spirv_;
  Owned<VkPipeline> pipeline_;
};

}  // namespace radeonml::device::vulkan
