#include "device/vulkan/queue.h"

#include <limits>

namespace radeonml::device::vulkan {
namespace {

constexpr VkPipelineStageFlags kOurStages =
    VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT | VK_PIPELINE_STAGE_TRANSFER_BIT;
constexpr VkAccessFlags kOurWrites = VK_ACCESS_SHADER_WRITE_BIT | VK_ACCESS_TRANSFER_WRITE_BIT;
constexpr VkAccessFlags kOurReads = VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_TRANSFER_READ_BIT;

void ShowWritesTo(const Gpu& gpu, VkCommandBuffer commands, VkPipelineStageFlags stages,
                  VkAccessFlags access) {
  const VkMemoryBarrier barrier{.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                                .srcAccessMask = kOurWrites,
                                .dstAccessMask = access};
  gpu.vk.CmdPipelineBarrier(commands, kOurStages, stages, 0, 1, &barrier, 0, nullptr, 0, nullptr);
}

}  // namespace

void RecordBarrier(const Gpu& gpu, VkCommandBuffer commands) {
  ShowWritesTo(gpu, commands, kOurStages, kOurReads | kOurWrites);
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

void CommandPool::Begin(VkCommandBuffer commands) {
  const VkCommandBufferBeginInfo info{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
  gpu_.Check(gpu_.vk.BeginCommandBuffer(commands, &info), "begin a command buffer");
  RecordBarrier(gpu_, commands);
}

void CommandPool::End(VkCommandBuffer commands) {
  ShowWritesTo(gpu_, commands, VK_PIPELINE_STAGE_HOST_BIT,
               VK_ACCESS_HOST_READ_BIT | VK_ACCESS_HOST_WRITE_BIT);
  gpu_.Check(gpu_.vk.EndCommandBuffer(commands), "record a command buffer");
}

Queue::Queue(const Gpu& gpu) : gpu_(gpu) {
  const VkSemaphoreTypeCreateInfo type{.sType = VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
                                       .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE};
  const VkSemaphoreCreateInfo info{.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO,
                                   .pNext = &type};
  timeline_ =
      gpu.Create("create a semaphore", gpu.vk.DestroySemaphore, gpu.vk.CreateSemaphore, &info);
}

void Queue::Submit(VkCommandBuffer commands, Ticket& ticket) {
  const std::scoped_lock lock(mutex_);
  const Ticket next = last_ + 1;
  VkSemaphore timeline = timeline_.get();
  const VkTimelineSemaphoreSubmitInfo values{
      .sType = VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO,
      .signalSemaphoreValueCount = 1,
      .pSignalSemaphoreValues = &next};
  const VkSubmitInfo info{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                          .pNext = &values,
                          .commandBufferCount = 1,
                          .pCommandBuffers = &commands,
                          .signalSemaphoreCount = 1,
                          .pSignalSemaphores = &timeline};
  const VkResult result = gpu_.vk.QueueSubmit(gpu_.queue, 1, &info, VK_NULL_HANDLE);
  if (result == VK_SUCCESS) last_ = ticket = next;
  gpu_.Check(result, "submit work");
}

void Queue::Wait(Ticket ticket) const { gpu_.Check(TryWait(ticket), "finish its work"); }

VkResult Queue::TryWait(Ticket ticket) const noexcept {
  if (ticket == 0) return VK_SUCCESS;
  VkSemaphore timeline = timeline_.get();
  const VkSemaphoreWaitInfo info{.sType = VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO,
                                 .semaphoreCount = 1,
                                 .pSemaphores = &timeline,
                                 .pValues = &ticket};
  return gpu_.vk.WaitSemaphores(gpu_.device, &info, std::numeric_limits<uint64_t>::max());
}

}  // namespace radeonml::device::vulkan
