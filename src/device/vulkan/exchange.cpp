#include "device/vulkan/exchange.h"

#include <bit>
#include <optional>
#include <string_view>

#include "base/error.h"
#include "device/vulkan/buffer.h"

namespace radeonml::device::vulkan {
namespace {

constexpr auto kOpaqueMemory = VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT;
constexpr auto kOpaqueSemaphore = VK_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_FD_BIT;
constexpr auto kSyncFile = VK_EXTERNAL_SEMAPHORE_HANDLE_TYPE_SYNC_FD_BIT;

void RequireAbility(const Gpu& gpu, bool is_able, std::string_view action) {
  if (!is_able) Fail(Status::kNotImplemented, "{} cannot {}", gpu.profile.info.name, action);
}

/// A buffer with an allocation to itself, which the allocator knows nothing of.
class SharedMemory {
 public:
  SharedMemory(Services& services, VkExternalMemoryFeatureFlags feature, uint64_t bytes)
      : services_(services), gpu_(services.gpu()) {
    const Gpu& gpu = gpu_;
    RequireAbility(gpu, gpu.profile.shares_memory,
                   "share memory without " VK_KHR_EXTERNAL_MEMORY_FD_EXTENSION_NAME);
    const VkPhysicalDeviceExternalBufferInfo question{
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTERNAL_BUFFER_INFO,
        .usage = kKernelUsage,
        .handleType = kOpaqueMemory};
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
        .handleTypes = kOpaqueMemory};
    const VkBufferCreateInfo info{.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                  .pNext = &external,
                                  .size = std::max<uint64_t>(bytes, 1),
                                  .usage = kKernelUsage};
    buffer_ = gpu.Create("create a buffer", gpu.vk.DestroyBuffer, gpu.vk.CreateBuffer, &info);
    gpu.vk.GetBufferMemoryRequirements(gpu.device, buffer_.get(), &needs_);
  }

  ~SharedMemory() { services_.Settle(); }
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

  /// `sharing` says to import or to export it.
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

class VulkanSemaphore final : public Semaphore {
 public:
  VulkanSemaphore(std::shared_ptr<Services> services, VkExternalSemaphoreHandleTypeFlagBits kind,
                  bool is_timeline, bool is_exported)
      : services_(std::move(services)), kind_(kind) {
    const Gpu& gpu = services_->gpu();
    RequireAbility(gpu, gpu.profile.shares_semaphores,
                   "share semaphores without " VK_KHR_EXTERNAL_SEMAPHORE_FD_EXTENSION_NAME);
    const VkSemaphoreTypeCreateInfo type{
        .sType = VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
        .semaphoreType = is_timeline ? VK_SEMAPHORE_TYPE_TIMELINE : VK_SEMAPHORE_TYPE_BINARY};
    const VkPhysicalDeviceExternalSemaphoreInfo question{
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTERNAL_SEMAPHORE_INFO, &type, kind};
    VkExternalSemaphoreProperties answer{VK_STRUCTURE_TYPE_EXTERNAL_SEMAPHORE_PROPERTIES};
    gpu.instance_functions.GetPhysicalDeviceExternalSemaphoreProperties(gpu.physical_device,
                                                                        &question, &answer);
    const VkFlags feature = is_exported ? VK_EXTERNAL_SEMAPHORE_FEATURE_EXPORTABLE_BIT
                                        : VK_EXTERNAL_SEMAPHORE_FEATURE_IMPORTABLE_BIT;
    RequireAbility(gpu, (answer.externalSemaphoreFeatures & feature) != 0,
                   fmt::format("{} a {}", is_exported ? "export" : "import",
                               kind == kSyncFile ? "sync file"
                               : is_timeline     ? "timeline semaphore"
                                                 : "binary semaphore"));
    const VkExportSemaphoreCreateInfo exported{VK_STRUCTURE_TYPE_EXPORT_SEMAPHORE_CREATE_INFO,
                                               &type, is_exported ? VkFlags{kind} : 0};
    const VkSemaphoreCreateInfo info{VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &exported};
    handle_ =
        gpu.Create("create a semaphore", gpu.vk.DestroySemaphore, gpu.vk.CreateSemaphore, &info);
  }

  VkSemaphore handle() const { return handle_.get(); }

  void Import(Descriptor file) const {
    const Gpu& gpu = services_->gpu();
    const VkImportSemaphoreFdInfoKHR info{
        .sType = VK_STRUCTURE_TYPE_IMPORT_SEMAPHORE_FD_INFO_KHR,
        .semaphore = handle(),
        .flags = kind_ == kSyncFile ? VkFlags{VK_SEMAPHORE_IMPORT_TEMPORARY_BIT} : 0,
        .handleType = kind_,
        .fd = file.get()};
    const VkResult result = gpu.vk.ImportSemaphoreFdKHR(gpu.device, &info);
    if (result == VK_SUCCESS) file.Release();
    gpu.Check(result, "import a semaphore");
  }

  Descriptor Export() const {
    const Gpu& gpu = services_->gpu();
    const VkSemaphoreGetFdInfoKHR info{.sType = VK_STRUCTURE_TYPE_SEMAPHORE_GET_FD_INFO_KHR,
                                       .semaphore = handle(),
                                       .handleType = kind_};
    int file = -1;
    gpu.Check(gpu.vk.GetSemaphoreFdKHR(gpu.device, &info, &file), "export a semaphore");
    return Descriptor(file);
  }

 private:
  std::shared_ptr<Services> services_;
  VkExternalSemaphoreHandleTypeFlagBits kind_;
  Owned<VkSemaphore> handle_;
};

/// Moves buffers to or from the queue family that stands for all outside this instance.
void RecordTransfers(const Gpu& gpu, VkCommandBuffer commands, const Handover& handover) {
  const uint32_t ours = gpu.profile.queue_family;
  for (const std::shared_ptr<Buffer>& buffer : handover.buffers) {
    if (buffer->size() == 0) continue;
    const Allocation& memory = dynamic_cast<const VulkanBuffer&>(*buffer).memory();
    const VkBufferMemoryBarrier barrier{
        .sType = VK_STRUCTURE_TYPE_BUFFER_MEMORY_BARRIER,
        .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
        .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
        .srcQueueFamilyIndex = handover.is_taking ? VK_QUEUE_FAMILY_EXTERNAL : ours,
        .dstQueueFamilyIndex = handover.is_taking ? ours : VK_QUEUE_FAMILY_EXTERNAL,
        .buffer = memory.buffer.get(),
        .offset = memory.offset,
        .size = buffer->size()};
    gpu.vk.CmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                              VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, nullptr, 1, &barrier, 0,
                              nullptr);
  }
}

class HandoverWork final : public Work {
 public:
  HandoverWork(std::shared_ptr<Services> services, Handover& handover)
      : services_(std::move(services)),
        pool_(services_->gpu()),
        in_flight_(services_->engine().queue) {
    const auto* semaphore = dynamic_cast<const VulkanSemaphore*>(handover.semaphore.get());
    if (handover.sync_file) {
      semaphore = &for_sync_file_.emplace(services_, kSyncFile, false, !handover.is_taking);
      if (handover.is_taking) semaphore->Import(std::move(*handover.sync_file));
    }
    VkCommandBuffer commands = pool_.Allocate();
    pool_.Begin(commands);
    RecordTransfers(services_->gpu(), commands, handover);
    pool_.End(commands);
    in_flight_.Add(commands, {semaphore != nullptr ? semaphore->handle() : VK_NULL_HANDLE,
                              handover.value, handover.is_taking});
    if (for_sync_file_ && !handover.is_taking) handover.sync_file = for_sync_file_->Export();
  }

  bool WaitFor(std::chrono::nanoseconds timeout) override { return in_flight_.Wait(timeout); }

 private:
  std::shared_ptr<Services> services_;
  std::optional<VulkanSemaphore> for_sync_file_;
  CommandPool pool_;
  Submissions in_flight_;  ///< Last, so that it waits before the rest is freed.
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
  const VkImportMemoryFdInfoKHR import{.sType = VK_STRUCTURE_TYPE_IMPORT_MEMORY_FD_INFO_KHR,
                                       .handleType = kOpaqueMemory,
                                       .fd = memory.file.get()};
  shared->Allocate(memory, &import);
  memory.file.Release();
  return std::make_shared<VulkanBuffer>(services_, bytes,
                                        SharedMemory::Bind(shared, memory.offset));
}

std::shared_ptr<Buffer> VulkanExchange::Export(size_t bytes, ExternalMemory& memory) {
  const Gpu& gpu = services_->gpu();
  const auto shared = std::make_shared<SharedMemory>(
      *services_, VK_EXTERNAL_MEMORY_FEATURE_EXPORTABLE_BIT, PaddedSize(bytes, gpu.profile.info));
  memory = {.size = shared->needs().size, .type = shared->BestType()};
  const VkExportMemoryAllocateInfo exported{.sType = VK_STRUCTURE_TYPE_EXPORT_MEMORY_ALLOCATE_INFO,
                                            .handleTypes = kOpaqueMemory};
  const VkMemoryGetFdInfoKHR info{.sType = VK_STRUCTURE_TYPE_MEMORY_GET_FD_INFO_KHR,
                                  .memory = shared->Allocate(memory, &exported),
                                  .handleType = kOpaqueMemory};
  ++services_->counters().allocations;
  int file = -1;
  gpu.Check(gpu.vk.GetMemoryFdKHR(gpu.device, &info, &file), "export memory");
  memory.file = Descriptor(file);
  return std::make_shared<VulkanBuffer>(services_, bytes, SharedMemory::Bind(shared, 0));
}

std::shared_ptr<Semaphore> VulkanExchange::ImportSemaphore(bool is_timeline, Descriptor file) {
  auto semaphore =
      std::make_shared<VulkanSemaphore>(services_, kOpaqueSemaphore, is_timeline, false);
  semaphore->Import(std::move(file));
  return semaphore;
}

std::shared_ptr<Semaphore> VulkanExchange::ExportSemaphore(bool is_timeline, Descriptor& file) {
  auto semaphore =
      std::make_shared<VulkanSemaphore>(services_, kOpaqueSemaphore, is_timeline, true);
  file = semaphore->Export();
  return semaphore;
}

std::unique_ptr<Work> VulkanExchange::HandOver(Handover& handover) {
  return std::make_unique<HandoverWork>(services_, handover);
}

}  // namespace radeonml::device::vulkan
