#include "device/vulkan/offer.h"

#include <algorithm>
#include <string_view>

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
  offer.shares_memory = has(VK_KHR_EXTERNAL_MEMORY_FD_EXTENSION_NAME);
  offer.shares_semaphores = has(VK_KHR_EXTERNAL_SEMAPHORE_FD_EXTENSION_NAME);
  offer.reports_statistics = has(VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME);
  offer.is_portability_subset = has(kPortabilitySubset);
  const bool has_v13 = offer.core.apiVersion >= VK_API_VERSION_1_3;
  const bool has_matrices = has_v13 && has(VK_KHR_COOPERATIVE_MATRIX_EXTENSION_NAME);
  vk.GetPhysicalDeviceFeatures2(device, offer.features.Chain(has_v13, has_matrices));
  return offer;
}

void QueryMatrixShapes(const InstanceFunctions& vk, VkPhysicalDevice device, Offer& offer) {
  offer.matrix_shapes = Enumerate(
      VkCooperativeMatrixPropertiesKHR{VK_STRUCTURE_TYPE_COOPERATIVE_MATRIX_PROPERTIES_KHR},
      vk.GetPhysicalDeviceCooperativeMatrixPropertiesKHR, device);
}

}  // namespace radeonml::device::vulkan
