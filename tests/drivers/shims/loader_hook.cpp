#include "loader_hook.h"

#include <dlfcn.h>

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): the linker's names.
extern "C" {

void* __real_dlsym(void* library, const char* name);

/// An application that links the loader gets this one too.
[[gnu::visibility("default")]] PFN_vkVoidFunction vkGetInstanceProcAddr(VkInstance instance,
                                                                        const char* name) {
  static const auto kReal = reinterpret_cast<PFN_vkGetInstanceProcAddr>(
      __real_dlsym(dlopen(RML_VULKAN_LOADER, RTLD_NOW), "vkGetInstanceProcAddr"));
  return Intercepted(name, kReal(instance, name));
}

void* __wrap_dlsym(void* library, const char* name) {
  if (std::string_view(name) != "vkGetInstanceProcAddr") return __real_dlsym(library, name);
  return reinterpret_cast<void*>(&vkGetInstanceProcAddr);
}

}  // extern "C"
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
