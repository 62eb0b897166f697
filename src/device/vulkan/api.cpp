#include "device/vulkan/api.h"

#include "base/error.h"

namespace radeonml::device::vulkan {

#define RML_LOAD_FUNCTION(name) table.name = reinterpret_cast<PFN_vk##name>(get(owner, "vk" #name));

InstanceFunctions InstanceFunctions::Load(PFN_vkGetInstanceProcAddr get, VkInstance owner) {
  InstanceFunctions table{.GetInstanceProcAddr = get};
  RML_INSTANCE_FUNCTIONS(RML_LOAD_FUNCTION)
  return table;
}

DeviceFunctions DeviceFunctions::Load(PFN_vkGetDeviceProcAddr get, VkDevice owner) {
  DeviceFunctions table;
  RML_DEVICE_FUNCTIONS(RML_LOAD_FUNCTION)
  return table;
}

void CheckResult(VkResult result, std::string_view action) {
  if (result >= VK_SUCCESS) return;
  const auto fail = [action](Status status, std::string_view cause) {
    Fail(status, "Vulkan could not {}: {}", action, cause);
  };
  switch (result) {
    case VK_ERROR_OUT_OF_HOST_MEMORY:
    case VK_ERROR_MEMORY_MAP_FAILED: return fail(Status::kOutOfMemory, "the host is out of memory");
    case VK_ERROR_OUT_OF_DEVICE_MEMORY:
    case VK_ERROR_TOO_MANY_OBJECTS:
      return fail(Status::kOutOfMemory, "the device is out of memory");
    case VK_ERROR_DEVICE_LOST:
      return fail(Status::kDeviceNotFound, "the device was lost, and must be opened again");
    case VK_ERROR_INCOMPATIBLE_DRIVER:
      return fail(Status::kDeviceNotFound,
                  "no Vulkan driver is installed, or none loads; VK_LOADER_DEBUG=error says which");
    case VK_ERROR_INITIALIZATION_FAILED:
      return fail(Status::kDeviceNotFound, "no driver could start a device");
    case VK_ERROR_INVALID_EXTERNAL_HANDLE:
      return fail(Status::kBadParameter,
                  "the handle is not of that kind, or not of this device and driver");
    case VK_ERROR_LAYER_NOT_PRESENT:
      return fail(Status::kDeviceNotFound,
                  "RML_VALIDATE=1 needs the Khronos validation layer, which is not installed");
    default: return fail(Status::kInternal, fmt::format("VkResult {}", static_cast<int>(result)));
  }
}

}  // namespace radeonml::device::vulkan
