#include "executable.h"

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <vector>

#include "intercept.h"

#define DEVICE_FUNCTION(Name) reinterpret_cast<PFN_vk##Name>(DeviceFunction(device, "vk" #Name))

namespace shim {
namespace {

VkPipelineExecutableInfoKHR ExecutableOf(VkPipeline pipeline) {
  return {.sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INFO_KHR, .pipeline = pipeline};
}

}  // namespace

VkResult CreateDeviceWithStatistics(PFN_vkCreateDevice create, VkPhysicalDevice card,
                                    VkDeviceCreateInfo info, const VkAllocationCallbacks* allocator,
                                    VkDevice* device) {
  constexpr std::string_view kExtension = VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME;
  std::vector<const char*> names(info.ppEnabledExtensionNames,
                                 info.ppEnabledExtensionNames + info.enabledExtensionCount);
  // The library has then turned on the feature too.
  if (std::ranges::count(names, kExtension) != 0) return create(card, &info, allocator, device);

  names.push_back(VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME);
  const VkPhysicalDevicePipelineExecutablePropertiesFeaturesKHR feature{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR,
      .pNext = const_cast<void*>(info.pNext),
      .pipelineExecutableInfo = VK_TRUE};
  info.pNext = &feature;
  info.enabledExtensionCount = names.size();
  info.ppEnabledExtensionNames = names.data();
  return create(card, &info, allocator, device);
}

std::string StatisticsOf(VkDevice device, VkPipeline pipeline) {
  const auto get = DEVICE_FUNCTION(GetPipelineExecutableStatisticsKHR);
  const VkPipelineExecutableInfoKHR executable = ExecutableOf(pipeline);
  uint32_t count = 0;
  get(device, &executable, &count, nullptr);
  std::vector<VkPipelineExecutableStatisticKHR> statistics(
      count, {.sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_STATISTIC_KHR});
  get(device, &executable, &count, statistics.data());
  std::string lines;
  for (const VkPipelineExecutableStatisticKHR& statistic : statistics) {
    if (statistic.format != VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_UINT64_KHR) continue;
    lines += std::string(statistic.name) + '\t' + std::to_string(statistic.value.u64) + '\n';
  }
  return lines;
}

std::string AssemblyOf(VkDevice device, VkPipeline pipeline) {
  const auto get = DEVICE_FUNCTION(GetPipelineExecutableInternalRepresentationsKHR);
  const VkPipelineExecutableInfoKHR executable = ExecutableOf(pipeline);
  uint32_t count = 0;
  get(device, &executable, &count, nullptr);
  if (count == 0) Stop("the driver shows no machine code");
  std::vector<VkPipelineExecutableInternalRepresentationKHR> forms(
      count, {.sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INTERNAL_REPRESENTATION_KHR});
  get(device, &executable, &count, forms.data());
  std::string text(forms.back().dataSize, '\0');
  forms.back().pData = text.data();
  get(device, &executable, &count, forms.data());
  return text.substr(0, text.find('\0'));
}

}  // namespace shim
