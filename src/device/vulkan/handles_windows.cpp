#include "device/vulkan/handles.h"

// These come last, since Windows has macros with the names of some of Vulkan's functions.
#include <windows.h>
// Vulkan's header needs that one.
#include <vulkan/vulkan_win32.h>

namespace radeonml::device::vulkan {

// They are not in the table of functions, which would then need Windows' header everywhere.
#define RML_FUNCTION(name) \
  reinterpret_cast<PFN_vk##name>(gpu.instance_functions.GetDeviceProcAddr(gpu.device, "vk" #name))

const HandleKinds kOpaque = {VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_WIN32_BIT,
                             VK_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_WIN32_BIT,
                             VK_KHR_EXTERNAL_MEMORY_WIN32_EXTENSION_NAME,
                             VK_KHR_EXTERNAL_SEMAPHORE_WIN32_EXTENSION_NAME};

void ImportMemoryHandle(Descriptor handle,
                        const std::function<void(const void* import)>& allocate) {
  const VkImportMemoryWin32HandleInfoKHR import{
      .sType = VK_STRUCTURE_TYPE_IMPORT_MEMORY_WIN32_HANDLE_INFO_KHR,
      .handleType = kOpaque.memory,
      .handle = handle.get()};
  allocate(&import);
  handle.MarkImported();
}

Descriptor ExportMemoryHandle(const Gpu& gpu, VkDeviceMemory memory) {
  const VkMemoryGetWin32HandleInfoKHR info{
      .sType = VK_STRUCTURE_TYPE_MEMORY_GET_WIN32_HANDLE_INFO_KHR,
      .memory = memory,
      .handleType = kOpaque.memory};
  system::OsHandle handle = system::kNoHandle;
  gpu.Check(RML_FUNCTION(GetMemoryWin32HandleKHR)(gpu.device, &info, &handle), "export memory");
  return Descriptor(handle);
}

void ImportSemaphoreHandle(const Gpu& gpu, VkSemaphore semaphore,
                           VkExternalSemaphoreHandleTypeFlagBits kind, Descriptor handle) {
  const VkImportSemaphoreWin32HandleInfoKHR info{
      .sType = VK_STRUCTURE_TYPE_IMPORT_SEMAPHORE_WIN32_HANDLE_INFO_KHR,
      .semaphore = semaphore,
      .handleType = kind,
      .handle = handle.get()};
  const VkResult result = RML_FUNCTION(ImportSemaphoreWin32HandleKHR)(gpu.device, &info);
  if (result == VK_SUCCESS) handle.MarkImported();
  gpu.Check(result, "import a semaphore");
}

Descriptor ExportSemaphoreHandle(const Gpu& gpu, VkSemaphore semaphore,
                                 VkExternalSemaphoreHandleTypeFlagBits kind) {
  const VkSemaphoreGetWin32HandleInfoKHR info{
      .sType = VK_STRUCTURE_TYPE_SEMAPHORE_GET_WIN32_HANDLE_INFO_KHR,
      .semaphore = semaphore,
      .handleType = kind};
  system::OsHandle handle = system::kNoHandle;
  gpu.Check(RML_FUNCTION(GetSemaphoreWin32HandleKHR)(gpu.device, &info, &handle),
            "export a semaphore");
  return Descriptor(handle);
}

}  // namespace radeonml::device::vulkan
