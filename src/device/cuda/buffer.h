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
  /// Wraps memory that is the application's, or is shared with another API.
  CudaBuffer(std::shared_ptr<Services> services, size_t bytes, Owned<CUdeviceptr> memory);
  ~CudaBuffer() override {
    if (charge_) services_->stream.DrainIfOwned();
  }

  uint64_t address() const override { return memory_.get(); }
  size_t size() const override { return size_; }

  void Write(size_t offset, std::span<const std::byte> bytes) override;
  void Read(size_t offset, std::span<std::byte> bytes) override;

  std::span<std::byte> HostView() override { return {Mirror().data(), size_}; }
  std::span<std::byte> WriteOnlyView() override;
  void Fetch() override;
  void Publish() override;
  bool mirrors_reads() const override { return true; }
  bool mirrors_writes() const override { return true; }

 private:
  const PinnedMemory& Mirror();

  std::shared_ptr<Services> services_;
  size_t size_;
  Owned<CUdeviceptr> memory_;
  std::optional<PinnedMemory> mirror_;  ///< Made on first use.
  std::optional<Charge> charge_;
};

/// Pinned memory, which has the same address on the card as on the host.
class PinnedBuffer final : public Buffer {
 public:
  PinnedBuffer(std::shared_ptr<Services> services, size_t bytes);

  uint64_t address() const override { return reinterpret_cast<uintptr_t>(memory_.data()); }
  size_t size() const override { return size_; }

  void Write(size_t offset, std::span<const std::byte> bytes) override;
  void Read(size_t offset, std::span<std::byte> bytes) override;

  std::span<std::byte> HostView() override { return {memory_.data(), size_}; }
  void Fetch() override { services_->stream.Wait(); }
  void Publish() override {}

 private:
  std::shared_ptr<Services> services_;
  size_t size_;
  PinnedMemory memory_;
  Charge charge_;
};

}  // namespace radeonml::device::cuda
