// What a driver's compiler reports through VK_KHR_pipeline_executable_properties.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "device/device.h"
#include "device/vulkan/gpu.h"

namespace radeonml::device::vulkan {

/// Of a pipeline that was created to capture them.
KernelStatistics StatisticsOf(const Gpu& gpu, VkPipeline pipeline);

/// Unknown unless a figure has a name that we know.
std::optional<bool> Spills(const std::map<std::string, double>& figures);

}  // namespace radeonml::device::vulkan
