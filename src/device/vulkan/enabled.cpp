#include "device/vulkan/enabled.h"

#include <algorithm>
#include <span>
#include <string_view>

namespace radeonml::device::vulkan {
namespace {

template <typename Struct>
const Struct& As(const VkBaseInStructure& link) {
  return reinterpret_cast<const Struct&>(link);
}

/// A feature that became part of Vulkan may still be enabled in its extension's structure.
void Read(const VkBaseInStructure& link, Features& to) {
  switch (link.sType) {
    case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2:
      to.core = As<VkPhysicalDeviceFeatures2>(link);
      break;
    case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES:
      to.v11 = As<VkPhysicalDeviceVulkan11Features>(link);
      break;
    case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES:
      to.v12 = As<VkPhysicalDeviceVulkan12Features>(link);
      break;
    case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES:
      to.v13 = As<VkPhysicalDeviceVulkan13Features>(link);
      break;
    case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_COOPERATIVE_MATRIX_FEATURES_KHR:
      to.matrix = As<VkPhysicalDeviceCooperativeMatrixFeaturesKHR>(link);
      break;
#define RML_TAKE(Struct, group, feature) \
  to.group.feature = As<VkPhysicalDevice##Struct>(link).feature
    case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_16BIT_STORAGE_FEATURES:
      RML_TAKE(16BitStorageFeatures, v11, storageBuffer16BitAccess);
      break;
    case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_8BIT_STORAGE_FEATURES:
      RML_TAKE(8BitStorageFeatures, v12, storageBuffer8BitAccess);
      break;
    case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_FLOAT16_INT8_FEATURES:
      RML_TAKE(ShaderFloat16Int8Features, v12, shaderFloat16);
      break;
    case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_BUFFER_DEVICE_ADDRESS_FEATURES:
      RML_TAKE(BufferDeviceAddressFeatures, v12, bufferDeviceAddress);
      break;
    case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TIMELINE_SEMAPHORE_FEATURES:
      RML_TAKE(TimelineSemaphoreFeatures, v12, timelineSemaphore);
      break;
    case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_MEMORY_MODEL_FEATURES:
      RML_TAKE(VulkanMemoryModelFeatures, v12, vulkanMemoryModel);
      RML_TAKE(VulkanMemoryModelFeatures, v12, vulkanMemoryModelDeviceScope);
      break;
    case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_FEATURES:
      RML_TAKE(SubgroupSizeControlFeatures, v13, subgroupSizeControl);
      RML_TAKE(SubgroupSizeControlFeatures, v13, computeFullSubgroups);
      break;
    case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_INTEGER_DOT_PRODUCT_FEATURES:
      RML_TAKE(ShaderIntegerDotProductFeatures, v13, shaderIntegerDotProduct);
      break;
#undef RML_TAKE
    default: break;
  }
}

}  // namespace

void KeepEnabled(const VkDeviceCreateInfo& creation, Offer& offer) {
  offer.features = {};
  if (creation.pEnabledFeatures != nullptr)
    offer.features.core.features = *creation.pEnabledFeatures;
  for (const auto* link = static_cast<const VkBaseInStructure*>(creation.pNext); link != nullptr;
       link = link->pNext) {
    Read(*link, offer.features);
  }
  const auto has = [&](std::string_view name) {
    const std::span names(creation.ppEnabledExtensionNames, creation.enabledExtensionCount);
    return std::ranges::count(names, name) > 0;
  };
  offer.shares_memory = has(VK_KHR_EXTERNAL_MEMORY_FD_EXTENSION_NAME);
  offer.shares_semaphores = has(VK_KHR_EXTERNAL_SEMAPHORE_FD_EXTENSION_NAME);
  if (!has(VK_KHR_COOPERATIVE_MATRIX_EXTENSION_NAME))
    offer.features.matrix.cooperativeMatrix = VK_FALSE;
}

}  // namespace radeonml::device::vulkan
