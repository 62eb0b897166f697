#include "device/vulkan/memory.h"

#include <vk_mem_alloc.h>

#include "base/error.h"
#include "device/accounting.h"

namespace radeonml::device::vulkan {
namespace {

/// Far below the allocator's default: we share the card with a renderer, and what lies unused in a
/// block counts against a filter's cap. A buffer of over half this gets a block of its own.
constexpr VkDeviceSize kBlockBytes = VkDeviceSize{8} << 20;

VmaAllocationCreateInfo Requirements(Placement placement, uint32_t unified_types) {
  if (placement != Placement::kDevice) {
    return {
        .flags = VMA_ALLOCATION_CREATE_MAPPED_BIT,
        .requiredFlags = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT,
        .preferredFlags = VK_MEMORY_PROPERTY_HOST_CACHED_BIT};
  }
  if (unified_types != 0) {
    return {.flags = VMA_ALLOCATION_CREATE_MAPPED_BIT, .memoryTypeBits = unified_types};
  }
  return {.requiredFlags = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT};
}

}  // namespace

uint64_t AddressOf(const Gpu& gpu, VkBuffer buffer) {
  const VkBufferDeviceAddressInfo query{.sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
                                        .buffer = buffer};
  return gpu.vk.GetBufferDeviceAddress(gpu.device, &query);
}

Allocator::Allocator(const Gpu& gpu) : gpu_(gpu) {
  const Info& device = gpu.profile.info;
  if (device.memory_bytes == 0) Fail(Status::kOutOfMemory, "{} has no memory", device.name);
  const VmaVulkanFunctions functions{
      .vkGetInstanceProcAddr = gpu.instance_functions.GetInstanceProcAddr,
      .vkGetDeviceProcAddr = gpu.instance_functions.GetDeviceProcAddr};
  const VmaAllocatorCreateInfo info{.flags = VMA_ALLOCATOR_CREATE_BUFFER_DEVICE_ADDRESS_BIT,
                                    .physicalDevice = gpu.physical_device,
                                    .device = gpu.device,
                                    .preferredLargeHeapBlockSize = kBlockBytes,
                                    .pVulkanFunctions = &functions,
                                    .instance = gpu.instance,
                                    .vulkanApiVersion = VK_API_VERSION_1_2};
  VmaAllocator allocator = nullptr;
  const VkResult result = vmaCreateAllocator(&info, &allocator);
  allocator_ = {allocator, vmaDestroyAllocator};
  gpu.Check(result, "create a memory allocator");
}

Allocation Allocator::Allocate(size_t bytes, Placement placement) const {
  const VkBufferCreateInfo info{.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                .size = bytes,
                                .usage = placement == Placement::kHost ? kCopyUsage : kKernelUsage};
  const VmaAllocationCreateInfo requirements =
      Requirements(placement, gpu_.profile.unified_memory_types);

  VkBuffer buffer = VK_NULL_HANDLE;
  VmaAllocation memory = nullptr;
  VmaAllocationInfo placed{};
  const VkResult result = vmaCreateBufferWithAlignment(allocator_.get(), &info, &requirements,
                                                       kBufferAlignment, &buffer, &memory, &placed);
  Allocation allocation{
      .buffer = {buffer, [allocator = allocator_.get(),
                          memory](VkBuffer h) { vmaDestroyBuffer(allocator, h, memory); }},
      .mapped = static_cast<std::byte*>(placed.pMappedData)};
  gpu_.Check(result, fmt::format("allocate {} bytes", bytes));

  if (placement != Placement::kHost) {
    allocation.address = AddressOf(gpu_, buffer);
    Expect(allocation.address % kBufferAlignment == 0, "an aligned device address");
  }
  return allocation;
}

}  // namespace radeonml::device::vulkan
