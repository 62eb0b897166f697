// Semaphores, and handing buffers over. exchange_memory.cpp has the memory.

#include "device/vulkan/exchange.h"

#include "base/error.h"
#include "device/vulkan/buffer.h"
#include "device/vulkan/handles.h"

namespace radeonml::device::vulkan {
namespace {

constexpr auto kSyncFile = VK_EXTERNAL_SEMAPHORE_HANDLE_TYPE_SYNC_FD_BIT;

class VulkanSemaphore final : public Semaphore {
 public:
  VulkanSemaphore(std::shared_ptr<Services> services, VkExternalSemaphoreHandleTypeFlagBits kind,
                  bool is_timeline, bool is_exported)
      : services_(std::move(services)), kind_(kind) {
    const Gpu& gpu = services_->gpu();
    RequireAbility(gpu, gpu.profile.shares_semaphores,
                   fmt::format("share semaphores without {}", kOpaque.semaphore_extension));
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
    ImportSemaphoreHandle(services_->gpu(), handle(), kind_, std::move(file));
  }
  Descriptor Export() const { return ExportSemaphoreHandle(services_->gpu(), handle(), kind_); }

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

}  // namespace

void RequireAbility(const Gpu& gpu, bool is_able, std::string_view action) {
  if (!is_able) Fail(Status::kNotImplemented, "{} cannot {}", gpu.profile.info.name, action);
}

std::shared_ptr<Semaphore> VulkanExchange::ImportSemaphore(bool is_timeline, Descriptor file) {
  auto semaphore =
      std::make_shared<VulkanSemaphore>(services_, kOpaque.semaphore, is_timeline, false);
  semaphore->Import(std::move(file));
  return semaphore;
}

std::shared_ptr<Semaphore> VulkanExchange::ExportSemaphore(bool is_timeline, Descriptor& file) {
  auto semaphore =
      std::make_shared<VulkanSemaphore>(services_, kOpaque.semaphore, is_timeline, true);
  file = semaphore->Export();
  return semaphore;
}

std::unique_ptr<Work> VulkanExchange::HandOver(Handover& handover) {
  auto work = std::make_unique<SubmittedWork>(services_);
  CommandPool& pool = work->transient.emplace(services_->gpu());
  auto semaphore = std::dynamic_pointer_cast<VulkanSemaphore>(handover.semaphore);
  if (handover.sync_file) {
    semaphore = std::make_shared<VulkanSemaphore>(services_, kSyncFile, false, !handover.is_taking);
    work->kept = semaphore;
    if (handover.is_taking) semaphore->Import(std::move(*handover.sync_file));
  }
  VkCommandBuffer commands = pool.Allocate();
  pool.Begin(commands);
  RecordTransfers(services_->gpu(), commands, handover);
  pool.End(commands);
  work->in_flight.Add(commands, {semaphore ? semaphore->handle() : VK_NULL_HANDLE, handover.value,
                                 handover.is_taking});
  if (handover.sync_file && !handover.is_taking) handover.sync_file = semaphore->Export();
  return work;
}

}  // namespace radeonml::device::vulkan
