// What a driver tells of a pipeline through VK_KHR_pipeline_executable_properties.
#pragma once

#include <vulkan/vulkan.h>

#include <string>

namespace shim {

/// Creates a device as `info` asks, and with that extension.
VkResult CreateDeviceWithStatistics(PFN_vkCreateDevice create, VkPhysicalDevice card,
                                    VkDeviceCreateInfo info, const VkAllocationCallbacks* allocator,
                                    VkDevice* device);

/// A line for each whole-numbered statistic: the driver's name for it, a tab, and its value.
std::string StatisticsOf(VkDevice device, VkPipeline pipeline);

/// The driver's last internal representation, which in RADV is the machine code.
std::string AssemblyOf(VkDevice device, VkPipeline pipeline);

}  // namespace shim
