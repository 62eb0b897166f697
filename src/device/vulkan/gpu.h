#pragma once

#include <functional>
#include <memory>
#include <string_view>
#include <type_traits>

#include "device/vulkan/api.h"
#include "device/vulkan/profile.h"
#include "device/vulkan/validation.h"

namespace radeonml::device::vulkan {

template <typename Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, std::function<void(Handle)>>;

/// A logical device, whoever created it, and the way to call it.
struct Gpu {
  InstanceFunctions instance_functions;
  DeviceFunctions vk;
  VkInstance instance = VK_NULL_HANDLE;
  VkPhysicalDevice physical_device = VK_NULL_HANDLE;
  VkDevice device = VK_NULL_HANDLE;
  VkQueue queue = VK_NULL_HANDLE;
  Profile profile;
  std::shared_ptr<ValidationLog> validation;  ///< Null unless calls are validated.
  /// If there is one, it is called with true before each use of the queue, and with false after.
  std::function<void(bool)> lock_queue;
  std::shared_ptr<void> owner;  ///< Keeps the handles valid.

  /// Throws for an error, or for any complaint of the validation layer.
  void Check(VkResult result, std::string_view action) const {
    if (validation) validation->ThrowPending();
    CheckResult(result, action);
  }

  /// Calls `create(device, arguments..., nullptr, &handle)`.
  template <typename Handle, typename Function, typename... Arguments>
  Owned<Handle> Create(std::string_view action,
                       void(VKAPI_PTR* destroy)(VkDevice, Handle, const VkAllocationCallbacks*),
                       Function create, Arguments... arguments) const {
    Handle handle = VK_NULL_HANDLE;
    const VkResult result = create(device, arguments..., nullptr, &handle);
    Owned<Handle> owned(result == VK_SUCCESS ? handle : VK_NULL_HANDLE,
                        [destroy, parent = device](Handle h) { destroy(parent, h, nullptr); });
    Check(result, action);
    return owned;
  }
};

}  // namespace radeonml::device::vulkan
