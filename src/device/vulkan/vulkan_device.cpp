#include "device/vulkan/vulkan_device.h"

#include <utility>

#include "base/parallel.h"
#include "device/vulkan/buffer.h"
#include "device/vulkan/kernel.h"
#include "device/vulkan/recording.h"

namespace radeonml::device::vulkan {

VulkanDevice::VulkanDevice(Gpu gpu) : services_(std::make_shared<Services>(std::move(gpu))) {}

std::shared_ptr<Buffer> VulkanDevice::Allocate(size_t bytes) {
  return std::make_shared<VulkanBuffer>(services_, bytes);
}

std::shared_ptr<Buffer> VulkanDevice::AllocateMailbox(size_t bytes) {
  return std::make_shared<VulkanBuffer>(services_, bytes, Placement::kMailbox);
}

void VulkanDevice::Upload(size_t total_bytes, const std::function<void(const Uploader&)>& fill) {
  services_->engine().copier.Upload(total_bytes, [&](const Copier::Writer& write) {
    fill([&](Buffer& buffer, std::span<const std::byte> bytes) {
      ExpectWithin(buffer, 0, bytes.size());
      ++services_->counters().host_copies;
      write(dynamic_cast<VulkanBuffer&>(buffer).memory(), bytes);
    });
  });
}

std::vector<std::shared_ptr<Kernel>> VulkanDevice::Compile(std::span<const KernelSource> sources) {
  std::vector<std::shared_ptr<Kernel>> kernels(sources.size());
  ParallelFor(sources.size(), [&](size_t i) {
    kernels[i] = std::make_shared<VulkanKernel>(services_, sources[i]);
  });
  return kernels;
}

std::unique_ptr<Recording> VulkanDevice::Record(std::span<const Launch> launches) {
  return std::make_unique<VulkanRecording>(services_, launches);
}

std::unique_ptr<Work> VulkanDevice::Start(std::span<const Launch> launches) {
  auto recording = std::make_unique<VulkanRecording>(services_, launches);
  recording->Submit();
  return recording;
}

std::vector<double> VulkanDevice::Time(std::span<const Launch> launches) {
  VulkanRecording recording(services_, launches, /*timed=*/true);
  recording.Submit();
  recording.Wait();
  return recording.Seconds();
}

}  // namespace radeonml::device::vulkan
