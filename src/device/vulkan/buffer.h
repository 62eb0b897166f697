#pragma once

#include <memory>
#include <optional>

#include "device/accounting.h"
#include "device/device.h"
#include "device/vulkan/memory.h"
#include "device/vulkan/services.h"

namespace radeonml::device::vulkan {

class VulkanBuffer final : public Buffer {
 public:
  VulkanBuffer(std::shared_ptr<Services> services, size_t bytes,
               Placement placement = Placement::kDevice);
  /// Wraps memory that is the application's, or is shared with another API.
  VulkanBuffer(std::shared_ptr<Services> services, size_t bytes, Allocation memory);
  ~VulkanBuffer() override {
    if (charge_) services_->AwaitReleasedRuns();
  }

  const Allocation& memory() const { return memory_; }

  uint64_t address() const override { return memory_.address; }
  size_t size() const override { return size_; }

  void Write(size_t offset, std::span<const std::byte> bytes) override;
  void Read(size_t offset, std::span<std::byte> bytes) override;

  std::span<std::byte> HostView() override;
  void Fetch() override;
  void Publish() override;
  std::span<std::byte> WriteOnlyView() override;
  bool mirrors_reads() const override { return !memory_.is_readable; }
  bool mirrors_writes() const override { return memory_.mapped == nullptr; }

 private:
  Allocation Allocate(Placement placement) const;
  const Allocation& Mirror();
  std::span<std::byte> MappedView();

  std::shared_ptr<Services> services_;
  size_t size_;
  bool is_read_back_ = false;
  Allocation memory_;
  Allocation mirror_;  ///< Made on first use, since the host never looks at most buffers.
  std::optional<Charge> charge_;
};

}  // namespace radeonml::device::vulkan
