#include "device/vulkan/offer.h"

#include <algorithm>
#include <span>
#include <string_view>

#include "device/vulkan/handles.h"

namespace radeonml::device::vulkan {
namespace {

void QueryProperties(const InstanceFunctions& vk, VkPhysicalDevice device, Offer& offer) {
  VkPhysicalDeviceProperties2 all{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &offer.v11};
  offer.v11.pNext = &offer.v12;
  if (offer.core.apiVersion >= VK_API_VERSION_1_3) offer.v12.pNext = &offer.v13;
  vk.GetPhysicalDeviceProperties2(device, &all);
  offer.v11.pNext = offer.v12.pNext = nullptr;
}

std::vector<VkQueueFamilyProperties> QueueFamilies(const InstanceFunctions& vk,
                                                   VkPhysicalDevice device) {
  uint32_t count = 0;
  vk.GetPhysicalDeviceQueueFamilyProperties(device, &count, nullptr);
  std::vector<VkQueueFamilyProperties> families(count);
  vk.GetPhysicalDeviceQueueFamilyProperties(device, &count, families.data());
  return families;
}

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
#define RML_TAKE(Struct, member, feature) \
  to.member.feature = As<VkPhysicalDevice##Struct>(link).feature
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

VkPhysicalDeviceFeatures2* Features::Chain(bool with_v13, bool with_matrix_units) {
  core.pNext = &v11;
  v11.pNext = &v12;
  v12.pNext = with_v13 ? &v13 : nullptr;
  v13.pNext = with_matrix_units ? &matrix : nullptr;
  return &core;
}

Offer QueryOffer(const InstanceFunctions& vk, VkPhysicalDevice device, uint32_t api_version) {
  Offer offer;
  vk.GetPhysicalDeviceProperties(device, &offer.core);
  offer.core.apiVersion = std::min(offer.core.apiVersion, api_version);
  if (offer.core.apiVersion < VK_API_VERSION_1_2) return offer;

  QueryProperties(vk, device, offer);
  vk.GetPhysicalDeviceMemoryProperties(device, &offer.memory);
  offer.queue_families = QueueFamilies(vk, device);

  const auto extensions =
      Enumerate(VkExtensionProperties{}, vk.EnumerateDeviceExtensionProperties, device, nullptr);
  const auto has = [&](std::string_view name) { return HasExtension(extensions, name); };
  offer.shares_memory = has(kOpaque.memory_extension);
  offer.shares_semaphores = has(kOpaque.semaphore_extension);
  offer.reports_statistics = has(VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME);
  offer.is_portability_subset = has(kPortabilitySubset);
  const bool has_v13 = offer.core.apiVersion >= VK_API_VERSION_1_3;
  const bool has_matrices = has_v13 && has(VK_KHR_COOPERATIVE_MATRIX_EXTENSION_NAME);
  vk.GetPhysicalDeviceFeatures2(device, offer.features.Chain(has_v13, has_matrices));
  return offer;
}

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
  offer.shares_memory = has(kOpaque.memory_extension);
  offer.shares_semaphores = has(kOpaque.semaphore_extension);
  if (!has(VK_KHR_COOPERATIVE_MATRIX_EXTENSION_NAME))
    offer.features.matrix.cooperativeMatrix = VK_FALSE;
}

}  // namespace radeonml::device::vulkan
