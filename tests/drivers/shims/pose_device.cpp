// Makes lavapipe report a discrete card with the subgroup size POSE_SUBGROUP, the matrix shape
// POSE_M x POSE_N x POSE_K, and POSE_SHARED bytes of shared memory. Its maker is POSE_VENDOR.
#include <cstdint>
#include <string>
#include <vector>

#include "intercept.h"

namespace shim {
namespace {

namespace real {
PFN_vkGetPhysicalDeviceProperties GetPhysicalDeviceProperties;
PFN_vkGetPhysicalDeviceProperties2 GetPhysicalDeviceProperties2;
PFN_vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR
    GetPhysicalDeviceCooperativeMatrixPropertiesKHR;
PFN_vkCreateComputePipelines CreateComputePipelines;
}  // namespace real

uint32_t Number(const char* name) { return std::stoul(Setting(name)); }

void Pose(VkPhysicalDeviceProperties& core) {
  core.deviceType = VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
  core.vendorID = Number("POSE_VENDOR");
  core.limits.maxComputeSharedMemorySize = Number("POSE_SHARED");
}

void GetPhysicalDeviceProperties(VkPhysicalDevice card, VkPhysicalDeviceProperties* core) {
  real::GetPhysicalDeviceProperties(card, core);
  Pose(*core);
}

void GetPhysicalDeviceProperties2(VkPhysicalDevice card, VkPhysicalDeviceProperties2* all) {
  real::GetPhysicalDeviceProperties2(card, all);
  Pose(all->properties);
  const uint32_t lanes = Number("POSE_SUBGROUP");
  for (auto* link = static_cast<VkBaseOutStructure*>(all->pNext); link != nullptr;
       link = link->pNext) {
    if (link->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES) {
      reinterpret_cast<VkPhysicalDeviceVulkan11Properties*>(link)->subgroupSize = lanes;
    } else if (link->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_PROPERTIES) {
      auto& v13 = *reinterpret_cast<VkPhysicalDeviceVulkan13Properties*>(link);
      v13.minSubgroupSize = v13.maxSubgroupSize = lanes;
    }
  }
}

VkResult GetPhysicalDeviceCooperativeMatrixPropertiesKHR(VkPhysicalDevice card, uint32_t* count,
                                                         VkCooperativeMatrixPropertiesKHR* shapes) {
  const VkResult result =
      real::GetPhysicalDeviceCooperativeMatrixPropertiesKHR(card, count, shapes);
  for (uint32_t i = 0; shapes != nullptr && i < *count; ++i) {
    shapes[i].MSize = Number("POSE_M");
    shapes[i].NSize = Number("POSE_N");
    shapes[i].KSize = Number("POSE_K");
  }
  return result;
}

/// Drops the required subgroup size, which lavapipe does not really have.
VkResult CreateComputePipelines(VkDevice device, VkPipelineCache cache, uint32_t count,
                                const VkComputePipelineCreateInfo* asked,
                                const VkAllocationCallbacks* allocator, VkPipeline* made) {
  std::vector<VkComputePipelineCreateInfo> infos(asked, asked + count);
  for (VkComputePipelineCreateInfo& info : infos) {
    info.stage.pNext = nullptr;
    info.stage.flags = 0;
  }
  return real::CreateComputePipelines(device, cache, count, infos.data(), allocator, made);
}

}  // namespace

PFN_vkVoidFunction Wrap(std::string_view name, PFN_vkVoidFunction function) {
  SHIM_WRAP(GetPhysicalDeviceProperties)
  SHIM_WRAP(GetPhysicalDeviceProperties2)
  SHIM_WRAP(GetPhysicalDeviceCooperativeMatrixPropertiesKHR)
  SHIM_WRAP(CreateComputePipelines)
  return function;
}

}  // namespace shim
