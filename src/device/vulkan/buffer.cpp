#include "device/vulkan/buffer.h"

#include <utility>

namespace radeonml::device::vulkan {

VulkanBuffer::VulkanBuffer(std::shared_ptr<Services> services, size_t bytes)
    : services_(std::move(services)),
      size_(bytes),
      memory_(Allocate(Placement::kDevice)),
      charge_(services_->counters(), bytes) {}

void VulkanBuffer::Write(size_t offset, std::span<const std::byte> bytes) {
  ExpectWithin(*this, offset, bytes.size());
  services_->engine().copier.Write(memory_, offset, bytes);
}

void VulkanBuffer::Read(size_t offset, std::span<std::byte> bytes) {
  ExpectWithin(*this, offset, bytes.size());
  services_->engine().copier.Read(memory_, offset, bytes);
}

std::span<std::byte> VulkanBuffer::HostView() {
  return {memory_.mapped != nullptr ? memory_.mapped : Mirror().mapped, size_};
}

void VulkanBuffer::Fetch() {
  if (memory_.mapped != nullptr) {
    services_->engine().queue.WaitForAll();
  } else {
    services_->engine().copier.Copy(memory_, Mirror(), size_);
  }
}

void VulkanBuffer::Publish() {
  if (mirror_.buffer) services_->engine().copier.Copy(mirror_, memory_, size_);
}

Allocation VulkanBuffer::Allocate(Placement placement) const {
  return services_->engine().allocator.Allocate(PaddedSize(size_, services_->gpu().profile.info),
                                                placement);
}

const Allocation& VulkanBuffer::Mirror() {
  if (!mirror_.buffer) {
    mirror_ = Allocate(Placement::kHost);
    ++services_->counters().allocations;
  }
  return mirror_;
}

}  // namespace radeonml::device::vulkan
