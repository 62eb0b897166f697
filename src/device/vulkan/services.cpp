#include "device/vulkan/services.h"

#include <utility>

namespace radeonml::device::vulkan {

Services::Services(Gpu opened) : gpu(std::move(opened)) {
  const VkPushConstantRange range{.stageFlags = VK_SHADER_STAGE_COMPUTE_BIT,
                                  .size = gpu.profile.push_constant_bytes};
  const VkPipelineLayoutCreateInfo info{.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                        .pushConstantRangeCount = 1,
                                        .pPushConstantRanges = &range};
  layout = gpu.Create("create a pipeline layout", gpu.vk.DestroyPipelineLayout,
                      gpu.vk.CreatePipelineLayout, &info);
}

}  // namespace radeonml::device::vulkan
