// Stands between the library's code and Vulkan's loader, in a binary that links that code itself
// together with rml_loader_hook.
#pragma once

#include <vulkan/vulkan_core.h>

#include <string_view>

/// The binary defines it. It returns a wrapper of a Vulkan function, or else `real`.
PFN_vkVoidFunction Intercepted(std::string_view name, PFN_vkVoidFunction real);
