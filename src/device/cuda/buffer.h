#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>

#include "device/accounting.h"
#include "device/cuda/services.h"
#include "device/device.h"

namespace radeonml::device::cuda {

class CudaBuffer final : public Buffer {
 public:
  CudaBuffer(std::shared_ptr<Services> services, size_t bytes);
  ~CudaBuffer() override { services_->stream.Drain(); }

  uint64_t address() const override { return memory_.get(); }
  size_t size() const override { return size_; }

  void Write(size_t offset, std::span<const std::byte> bytes) override;
  void Read(size_t offset, std::span<std::byte> bytes) override;

  std::span<std::byte> HostView() override { return {Mirror().data(), size_}; }
  void Fetch() override;
  void Publish() override;

 private:
  const PinnedMemory& Mirror();

  std::shared_ptr<Services> services_;
  size_t size_;
  Owned<CUdeviceptr> memory_;
  std::optional<PinnedMemory> mirror_;  ///< Made on first use.
  Charge charge_;
};

}  // namespace radeonml::device::cuda
