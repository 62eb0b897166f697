// Stands between the library and Vulkan's loader, and between the library and glslang. A shim has
// the whole library in it, is preloaded in its place, and defines the two functions below.
#pragma once

#include <vulkan/vulkan.h>

#include <string>
#include <string_view>

namespace shim {

/// Returns the shim's wrapper of a Vulkan function, or else the function itself.
PFN_vkVoidFunction Wrap(std::string_view name, PFN_vkVoidFunction function);

/// Sees, and may change, a kernel's GLSL just before glslang reads it.
void OnKernelText(std::string& text);

/// For use in `Wrap`. It keeps the function vkName in real::Name, and returns the shim's Name.
#define SHIM_WRAP(Name)                                    \
  if (function != nullptr && name == "vk" #Name) {         \
    real::Name = reinterpret_cast<PFN_vk##Name>(function); \
    return reinterpret_cast<PFN_vkVoidFunction>(Name);     \
  }

/// A function of the device, without the shim's wrapper.
PFN_vkVoidFunction DeviceFunction(VkDevice device, const char* name);

/// The value of an environment variable, which is empty if it is not set.
std::string Setting(const char* name);

/// Ends the process with a message, since a shim has no caller to report to.
[[noreturn]] void Stop(const std::string& why);

}  // namespace shim
