#include "device/vulkan/vulkan_device.h"

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>
#include <utility>

#include "base/cancellation.h"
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

std::vector<std::shared_ptr<Kernel>> VulkanDevice::Compile(std::span<const KernelSource> sources) {
  std::vector<std::shared_ptr<Kernel>> kernels(sources.size());
  std::atomic<size_t> next = 0;
  const auto work = [&] {
    try {
      for (size_t i = next++; i < sources.size(); i = next++) {
        ThrowIfCancelled();
        kernels[i] = std::make_shared<VulkanKernel>(services_, sources[i]);
      }
    } catch (...) {
      next = sources.size();  // The other threads stop too.
      throw;
    }
  };
  // A future of `std::async` waits in its destructor, so no thread outlives an exception.
  std::vector<std::future<void>> others;
  const size_t threads = std::min<size_t>(sources.size(), std::thread::hardware_concurrency());
  for (size_t i = 1; i < threads; ++i) others.push_back(std::async(std::launch::async, work));
  work();
  for (std::future<void>& other : others) other.get();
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
