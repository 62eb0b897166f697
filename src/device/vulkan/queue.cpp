#include "device/vulkan/queue.h"

#include <array>

namespace radeonml::device::vulkan {
namespace {

constexpr VkPipelineStageFlags kOurStages =
    VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT | VK_PIPELINE_STAGE_TRANSFER_BIT;
constexpr VkAccessFlags kOurWrites = VK_ACCESS_SHADER_WRITE_BIT | VK_ACCESS_TRANSFER_WRITE_BIT;
constexpr VkAccessFlags kOurReads = VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_TRANSFER_READ_BIT;

constexpr VkAccessFlags kAnyAccess = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT;

struct Scope {
  VkPipelineStageFlags stages;
  VkAccessFlags access;
};

void Order(const Gpu& gpu, VkCommandBuffer commands, Scope before, Scope after) {
  const VkMemoryBarrier barrier{.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                                .srcAccessMask = before.access,
                                .dstAccessMask = after.access};
  gpu.vk.CmdPipelineBarrier(commands, before.stages, after.stages, 0, 1, &barrier, 0, nullptr, 0,
                            nullptr);
}

}  // namespace

void RecordBarrier(const Gpu& gpu, VkCommandBuffer commands) {
  Order(gpu, commands, {kOurStages, kOurWrites}, {kOurStages, kOurReads | kOurWrites});
}

void RecordOpening(const Gpu& gpu, VkCommandBuffer commands) {
  Order(gpu, commands, {VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_ACCESS_MEMORY_WRITE_BIT},
        {kOurStages, kOurReads | kOurWrites});
}

void RecordClosing(const Gpu& gpu, VkCommandBuffer commands) {
  Order(gpu, commands, {kOurStages, kOurWrites},
        {VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, kAnyAccess});
}

CommandPool::CommandPool(const Gpu& gpu) : gpu_(gpu) {
  const VkCommandPoolCreateInfo info{.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                     .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
                                     .queueFamilyIndex = gpu.profile.queue_family};
  pool_ = gpu.Create("create a command pool", gpu.vk.DestroyCommandPool, gpu.vk.CreateCommandPool,
                     &info);
}

VkCommandBuffer CommandPool::Allocate() {
  const VkCommandBufferAllocateInfo info{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                         .commandPool = pool_.get(),
                                         .level = VK_COMMAND_BUFFER_LEVEL_PRIMARY,
                                         .commandBufferCount = 1};
  VkCommandBuffer commands = VK_NULL_HANDLE;
  gpu_.Check(gpu_.vk.AllocateCommandBuffers(gpu_.device, &info, &commands),
             "allocate a command buffer");
  return commands;
}

void CommandPool::Begin(VkCommandBuffer commands, VkCommandBufferUsageFlags usage) {
  const VkCommandBufferBeginInfo info{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                      .flags = usage};
  gpu_.Check(gpu_.vk.BeginCommandBuffer(commands, &info), "begin a command buffer");
  RecordOpening(gpu_, commands);
}

void CommandPool::End(VkCommandBuffer commands) {
  RecordClosing(gpu_, commands);
  gpu_.Check(gpu_.vk.EndCommandBuffer(commands), "record a command buffer");
}

Queue::Queue(const Gpu& gpu, Counters& counters) : gpu_(gpu), counters_(counters) {
  const VkSemaphoreTypeCreateInfo type{.sType = VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
                                       .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE};
  const VkSemaphoreCreateInfo info{.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO,
                                   .pNext = &type};
  timeline_ =
      gpu.Create("create a semaphore", gpu.vk.DestroySemaphore, gpu.vk.CreateSemaphore, &info);
  if (!gpu.profile.info.is_borrowed) return;
  barriers_ = pool_.emplace(gpu).Allocate();
  pool_->Begin(barriers_, VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT);
  pool_->End(barriers_);
}

VkResult Queue::Drain() noexcept {
  Ticket ticket = last_;
  const VkResult result = pool_ ? Submit(barriers_, {}, ticket) : VK_SUCCESS;
  return result == VK_SUCCESS ? Wait(ticket, kForever) : result;
}

VkResult Queue::Submit(VkCommandBuffer commands, const Signal& signal, Ticket& ticket) noexcept {
  const std::scoped_lock lock(mutex_);
  const std::array semaphores = {timeline_.get(), signal.semaphore};
  const std::array values = {last_ + 1, signal.value};
  const uint32_t waits = signal.semaphore != VK_NULL_HANDLE && signal.is_awaited ? 1 : 0;
  const uint32_t signals = signal.semaphore != VK_NULL_HANDLE && !signal.is_awaited ? 2 : 1;
  constexpr VkPipelineStageFlags kWaiting = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
  const VkTimelineSemaphoreSubmitInfo timelines{
      .sType = VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO,
      .waitSemaphoreValueCount = waits,
      .pWaitSemaphoreValues = &signal.value,
      .signalSemaphoreValueCount = signals,
      .pSignalSemaphoreValues = values.data()};
  const VkSubmitInfo info{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                          .pNext = &timelines,
                          .waitSemaphoreCount = waits,
                          .pWaitSemaphores = &signal.semaphore,
                          .pWaitDstStageMask = &kWaiting,
                          .commandBufferCount = 1,
                          .pCommandBuffers = &commands,
                          .signalSemaphoreCount = signals,
                          .pSignalSemaphores = semaphores.data()};
  if (gpu_.lock_queue) gpu_.lock_queue(true);
  const VkResult result = gpu_.vk.QueueSubmit(gpu_.queue, 1, &info, VK_NULL_HANDLE);
  if (gpu_.lock_queue) gpu_.lock_queue(false);
  if (result == VK_SUCCESS) last_ = ticket = values.front();
  return result;
}

VkResult Queue::Wait(Ticket ticket, std::chrono::nanoseconds timeout) noexcept {
  if (ticket <= finished_) return VK_SUCCESS;
  if (timeout.count() > 0) ++counters_.waits;
  VkSemaphore timeline = timeline_.get();
  const VkSemaphoreWaitInfo info{.sType = VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO,
                                 .semaphoreCount = 1,
                                 .pSemaphores = &timeline,
                                 .pValues = &ticket};
  const VkResult result = gpu_.vk.WaitSemaphores(
      gpu_.device, &info, timeout == kForever ? UINT64_MAX : timeout.count());
  // Of two threads, the one with the older ticket may store last. That costs one needless wait.
  if (result == VK_SUCCESS) finished_ = ticket;
  return result;
}

bool Submissions::Wait(std::chrono::nanoseconds timeout) {
  const VkResult result = queue_.Wait(last_, timeout);
  if (result == VK_SUCCESS) last_ = 0;
  queue_.gpu_.Check(result, "finish its work");
  return result == VK_SUCCESS;
}

}  // namespace radeonml::device::vulkan
