// Vulkan's functions, as tables. Nothing calls the loader's exports, so the same code serves a
// device that an application created through its own `vkGetInstanceProcAddr`.
#pragma once

#include <vulkan/vulkan_core.h>

#include <algorithm>
#include <span>
#include <string_view>
#include <vector>

namespace radeonml::device::vulkan {

#define RML_INSTANCE_FUNCTIONS(X)                    \
  X(CreateDebugUtilsMessengerEXT)                    \
  X(CreateDevice)                                    \
  X(DestroyDebugUtilsMessengerEXT)                   \
  X(DestroyDevice)                                   \
  X(DestroyInstance)                                 \
  X(EnumerateDeviceExtensionProperties)              \
  X(EnumeratePhysicalDevices)                        \
  X(GetDeviceProcAddr)                               \
  X(GetDeviceQueue)                                  \
  X(GetPhysicalDeviceCooperativeMatrixPropertiesKHR) \
  X(GetPhysicalDeviceExternalBufferProperties)       \
  X(GetPhysicalDeviceExternalSemaphoreProperties)    \
  X(GetPhysicalDeviceFeatures2)                      \
  X(GetPhysicalDeviceMemoryProperties)               \
  X(GetPhysicalDeviceProperties)                     \
  X(GetPhysicalDeviceProperties2)                    \
  X(GetPhysicalDeviceQueueFamilyProperties)

#define RML_DEVICE_FUNCTIONS(X)         \
  X(AllocateCommandBuffers)             \
  X(AllocateMemory)                     \
  X(BeginCommandBuffer)                 \
  X(BindBufferMemory)                   \
  X(CmdBindPipeline)                    \
  X(CmdCopyBuffer)                      \
  X(CmdCopyBufferToImage)               \
  X(CmdCopyImageToBuffer)               \
  X(CmdDispatchBase)                    \
  X(CmdPipelineBarrier)                 \
  X(CmdPushConstants)                   \
  X(CmdResetQueryPool)                  \
  X(CmdWriteTimestamp)                  \
  X(CreateBuffer)                       \
  X(CreateCommandPool)                  \
  X(CreateComputePipelines)             \
  X(CreatePipelineCache)                \
  X(CreatePipelineLayout)               \
  X(CreateQueryPool)                    \
  X(CreateSemaphore)                    \
  X(CreateShaderModule)                 \
  X(DestroyBuffer)                      \
  X(DestroyCommandPool)                 \
  X(DestroyPipeline)                    \
  X(DestroyPipelineCache)               \
  X(DestroyPipelineLayout)              \
  X(DestroyQueryPool)                   \
  X(DestroySemaphore)                   \
  X(DestroyShaderModule)                \
  X(EndCommandBuffer)                   \
  X(FreeMemory)                         \
  X(GetBufferDeviceAddress)             \
  X(GetBufferMemoryRequirements)        \
  X(GetMemoryFdKHR)                     \
  X(GetPipelineCacheData)               \
  X(GetPipelineExecutableStatisticsKHR) \
  X(GetQueryPoolResults)                \
  X(GetSemaphoreFdKHR)                  \
  X(ImportSemaphoreFdKHR)               \
  X(QueueSubmit)                        \
  X(WaitSemaphores)

#define RML_DECLARE_FUNCTION(name) PFN_vk##name name = nullptr;

/// A function of an extension that is missing is null.
struct InstanceFunctions {
  static InstanceFunctions Load(PFN_vkGetInstanceProcAddr get, VkInstance owner);

  RML_DECLARE_FUNCTION(GetInstanceProcAddr)
  RML_INSTANCE_FUNCTIONS(RML_DECLARE_FUNCTION)
};

struct DeviceFunctions {
  static DeviceFunctions Load(PFN_vkGetDeviceProcAddr get, VkDevice owner);

  RML_DEVICE_FUNCTIONS(RML_DECLARE_FUNCTION)
};

#undef RML_DECLARE_FUNCTION

/// Throws if `result` is an error. `action` completes "Vulkan could not".
void CheckResult(VkResult result, std::string_view action);

/// The list that `function(arguments..., &count, items)` gives. Each item starts as `blank`.
template <typename T, typename Function, typename... Arguments>
std::vector<T> Enumerate(const T& blank, Function function, Arguments... arguments) {
  uint32_t count = 0;
  CheckResult(function(arguments..., &count, nullptr), "list what the machine offers");
  std::vector<T> items(count, blank);
  CheckResult(function(arguments..., &count, items.data()), "list what the machine offers");
  items.resize(count);
  return items;
}

inline bool HasExtension(std::span<const VkExtensionProperties> all, std::string_view name) {
  return std::ranges::any_of(all, [&](const auto& each) { return each.extensionName == name; });
}

}  // namespace radeonml::device::vulkan
