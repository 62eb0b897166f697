// The calls that share memory and semaphores, which Vulkan has once for each kind of system.
// handles_posix.cpp and handles_windows.cpp each implement this header.
#pragma once

#include <functional>

#include "device/exchange.h"
#include "device/vulkan/gpu.h"

namespace radeonml::device::vulkan {

/// This system's "opaque" kind of handle, and the extensions that offer it.
struct HandleKinds {
  VkExternalMemoryHandleTypeFlagBits memory;
  VkExternalSemaphoreHandleTypeFlagBits semaphore;
  const char* memory_extension;
  const char* semaphore_extension;
};
extern const HandleKinds kOpaque;

/// Calls `allocate` with the structure that asks for an import of `handle`.
void ImportMemoryHandle(Descriptor handle, const std::function<void(const void* import)>& allocate);
Descriptor ExportMemoryHandle(const Gpu& gpu, VkDeviceMemory memory);
void ImportSemaphoreHandle(const Gpu& gpu, VkSemaphore semaphore,
                           VkExternalSemaphoreHandleTypeFlagBits kind, Descriptor handle);
Descriptor ExportSemaphoreHandle(const Gpu& gpu, VkSemaphore semaphore,
                                 VkExternalSemaphoreHandleTypeFlagBits kind);

}  // namespace radeonml::device::vulkan
