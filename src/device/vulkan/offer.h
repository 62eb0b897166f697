// What a physical device offers.
#pragma once

#include <vector>

#include "device/vulkan/api.h"

namespace radeonml::device::vulkan {

/// The feature structures that matter to us.
struct Features {
  VkPhysicalDeviceFeatures2 core{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2};
  VkPhysicalDeviceVulkan11Features v11{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES};
  VkPhysicalDeviceVulkan12Features v12{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES};
  VkPhysicalDeviceVulkan13Features v13{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES};
  VkPhysicalDeviceCooperativeMatrixFeaturesKHR matrix{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_COOPERATIVE_MATRIX_FEATURES_KHR};

  /// Links the structures, as each copy must anew, and returns the first. The last two need
  /// Vulkan 1.3 and the extension for matrix units.
  VkPhysicalDeviceFeatures2* Chain(bool with_v13, bool with_matrix_units);
};

/// A driver's answers, as plain data. Below Vulkan 1.2 only `core` is filled in.
struct Offer {
  VkPhysicalDeviceProperties core{};
  VkPhysicalDeviceVulkan11Properties v11{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES};
  VkPhysicalDeviceVulkan12Properties v12{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES};
  VkPhysicalDeviceVulkan13Properties v13{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_PROPERTIES};
  VkPhysicalDeviceMemoryProperties memory{};
  Features features;
  std::vector<VkQueueFamilyProperties> queue_families;
  std::vector<VkCooperativeMatrixPropertiesKHR> matrix_shapes;
};

Offer QueryOffer(const InstanceFunctions& vk, VkPhysicalDevice device);

}  // namespace radeonml::device::vulkan
