#include "device/vulkan/handles.h"

namespace radeonml::device::vulkan {

const HandleKinds kOpaque = {
    VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT, VK_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_FD_BIT,
    VK_KHR_EXTERNAL_MEMORY_FD_EXTENSION_NAME, VK_KHR_EXTERNAL_SEMAPHORE_FD_EXTENSION_NAME};

void ImportMemoryHandle(Descriptor handle,
                        const std::function<void(const void* import)>& allocate) {
  const VkImportMemoryFdInfoKHR import{.sType = VK_STRUCTURE_TYPE_IMPORT_MEMORY_FD_INFO_KHR,
                                       .handleType = kOpaque.memory,
                                       .fd = handle.get()};
  allocate(&import);
  handle.MarkImported();
}

Descriptor ExportMemoryHandle(const Gpu& gpu, VkDeviceMemory memory) {
  const VkMemoryGetFdInfoKHR info{.sType = VK_STRUCTURE_TYPE_MEMORY_GET_FD_INFO_KHR,
                                  .memory = memory,
                                  .handleType = kOpaque.memory};
  system::OsHandle handle = system::kNoHandle;
  gpu.Check(gpu.vk.GetMemoryFdKHR(gpu.device, &info, &handle), "export memory");
  return Descriptor(handle);
}

void ImportSemaphoreHandle(const Gpu& gpu, VkSemaphore semaphore,
                           VkExternalSemaphoreHandleTypeFlagBits kind, Descriptor handle) {
  const VkImportSemaphoreFdInfoKHR info{
      .sType = VK_STRUCTURE_TYPE_IMPORT_SEMAPHORE_FD_INFO_KHR,
      .semaphore = semaphore,
      .flags = kind != kOpaque.semaphore ? VkFlags{VK_SEMAPHORE_IMPORT_TEMPORARY_BIT} : 0,
      .handleType = kind,
      .fd = handle.get()};
  const VkResult result = gpu.vk.ImportSemaphoreFdKHR(gpu.device, &info);
  if (result == VK_SUCCESS) handle.MarkImported();
  gpu.Check(result, "import a semaphore");
}

Descriptor ExportSemaphoreHandle(const Gpu& gpu, VkSemaphore semaphore,
                                 VkExternalSemaphoreHandleTypeFlagBits kind) {
  const VkSemaphoreGetFdInfoKHR info{.sType = VK_STRUCTURE_TYPE_SEMAPHORE_GET_FD_INFO_KHR,
                                     .semaphore = semaphore,
                                     .handleType = kind};
  system::OsHandle handle = system::kNoHandle;
  gpu.Check(gpu.vk.GetSemaphoreFdKHR(gpu.device, &info, &handle), "export a semaphore");
  return Descriptor(handle);
}

}  // namespace radeonml::device::vulkan
