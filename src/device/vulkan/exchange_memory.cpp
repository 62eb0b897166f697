// Memory that another API or process shares.

#include <bit>

#include "base/error.h"
#include "device/vulkan/buffer.h"
#include "device/vulkan/exchange.h"
#include "device/vulkan/handles.h"

namespace radeonml::device::vulkan {
namespace {

/// A buffer with an allocation to itself, which the allocator knows nothing of.
class SharedMemory {
 public:
  SharedMemory(Services& services, VkExternalMemoryFeatureFlags feature, uint64_t bytes)
      : services_(services), gpu_(services.gpu()) {
    const Gpu& gpu = gpu_;
    RequireAbility(gpu, gpu.profile.shares_memory,
                   fmt::format("share memory without {}", kOpaque.memory_extension));
    const VkPhysicalDeviceExternalBufferInfo question{
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTERNAL_BUFFER_INFO,
        .usage = kKernelUsage,
        .handleType = kOpaque.memory};
    VkExternalBufferProperties answer{VK_STRUCTURE_TYPE_EXTERNAL_BUFFER_PROPERTIES};
    gpu.instance_functions.GetPhysicalDeviceExternalBufferProperties(gpu.physical_device, &question,
                                                                     &answer);
    const VkExternalMemoryFeatureFlags relevant =
        feature | VK_EXTERNAL_MEMORY_FEATURE_DEDICATED_ONLY_BIT;
    RequireAbility(gpu,
                   (answer.externalMemoryProperties.externalMemoryFeatures & relevant) == feature,
                   "share the memory of a buffer in that direction");

    const VkExternalMemoryBufferCreateInfo external{
        .sType = VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_BUFFER_CREATE_INFO,
        .handleTypes = static_cast<VkFlags>(kOpaque.memory)};
    const VkBufferCreateInfo info{.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                  .pNext = &external,
                                  .size = std::max<uint64_t>(bytes, 1),
                                  .usage = kKernelUsage};
    buffer_ = gpu.Create("create a buffer", gpu.vk.DestroyBuffer, gpu.vk.CreateBuffer, &info);
    gpu.vk.GetBufferMemoryRequirements(gpu.device, buffer_.get(), &needs_);
  }

  ~SharedMemory() { services_.AwaitReleasedRuns(); }
  SharedMemory(const SharedMemory&) = delete;
  SharedMemory& operator=(const SharedMemory&) = delete;

  const VkMemoryRequirements& needs() const { return needs_; }

  /// Vulkan lists the types of memory from the fastest.
  uint32_t BestType() const {
    VkPhysicalDeviceMemoryProperties memory{};
    gpu_.instance_functions.GetPhysicalDeviceMemoryProperties(gpu_.physical_device, &memory);
    for (uint32_t i = 0; i < memory.memoryTypeCount; ++i) {
      if (Takes(i) &&
          (memory.memoryTypes[i].propertyFlags & VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT) != 0) {
        return i;
      }
    }
    return std::countr_zero(needs_.memoryTypeBits);
  }
  bool Takes(uint32_t type) const {
    return type < VK_MAX_MEMORY_TYPES && (needs_.memoryTypeBits >> type & 1U) != 0;
  }

  /// `sharing` is the structure that asks for an import or an export.
  VkDeviceMemory Allocate(const ExternalMemory& memory, const void* sharing) {
    const VkMemoryAllocateFlagsInfo flags{.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                          .pNext = sharing,
                                          .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    const VkMemoryAllocateInfo info{.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                    .pNext = &flags,
                                    .allocationSize = memory.size,
                                    .memoryTypeIndex = *memory.type};
    memory_ = gpu_.Create("share memory", gpu_.vk.FreeMemory, gpu_.vk.AllocateMemory, &info);
    return memory_.get();
  }

  /// The allocation keeps `self` alive.
  static Allocation Bind(const std::shared_ptr<SharedMemory>& self, uint64_t offset) {
    const Gpu& gpu = self->gpu_;
    VkBuffer buffer = self->buffer_.get();
    gpu.Check(gpu.vk.BindBufferMemory(gpu.device, buffer, self->memory_.get(), 0), "bind memory");
    return {.buffer = {buffer, [self](VkBuffer) {}},
            .address = AddressOf(gpu, buffer) + offset,
            .offset = offset};
  }

 private:
  Services& services_;
  const Gpu& gpu_;
  Owned<VkDeviceMemory> memory_;
  Owned<VkBuffer> buffer_;
  VkMemoryRequirements needs_{};
};

}  // namespace

std::shared_ptr<Buffer> VulkanExchange::Import(ExternalMemory memory, size_t bytes) {
  RequireFit(memory.offset, memory.size - std::min(memory.size, memory.offset), bytes);
  const auto shared = std::make_shared<SharedMemory>(
      *services_, VK_EXTERNAL_MEMORY_FEATURE_IMPORTABLE_BIT, memory.offset + bytes);
  RequireFit(0, memory.size, shared->needs().size);
  if (!memory.type) memory.type = shared->BestType();
  if (!shared->Takes(*memory.type)) {
    Fail(Status::kBadParameter, "a buffer cannot be in memory of type {}", *memory.type);
  }
  ImportMemoryHandle(std::move(memory.file),
                     [&](const void* import) { shared->Allocate(memory, import); });
  return std::make_shared<VulkanBuffer>(services_, bytes,
                                        SharedMemory::Bind(shared, memory.offset));
}

std::shared_ptr<Buffer> VulkanExchange::Export(size_t bytes, ExternalMemory& memory) {
  const Gpu& gpu = services_->gpu();
  const auto shared = std::make_shared<SharedMemory>(
      *services_, VK_EXTERNAL_MEMORY_FEATURE_EXPORTABLE_BIT, PaddedSize(bytes, gpu.profile.info));
  memory = {.size = shared->needs().size, .type = shared->BestType()};
  const VkExportMemoryAllocateInfo exported{.sType = VK_STRUCTURE_TYPE_EXPORT_MEMORY_ALLOCATE_INFO,
                                            .handleTypes = static_cast<VkFlags>(kOpaque.memory)};
  VkDeviceMemory allocated = shared->Allocate(memory, &exported);
  ++services_->counters().allocations;
  memory.file = ExportMemoryHandle(gpu, allocated);
  return std::make_shared<VulkanBuffer>(services_, bytes, SharedMemory::Bind(shared, 0));
}

}  // namespace radeonml::device::vulkan
