// The memory of the devices that are the host itself.
#pragma once

#include <memory>
#include <optional>
#include <span>

#include "device/accounting.h"

namespace radeonml::device {

/// It starts on a cache line. Throws `kOutOfMemory`.
std::shared_ptr<std::byte> AllocateOnHost(size_t bytes);

class HostBuffer : public Buffer {
 public:
  HostBuffer(std::shared_ptr<Counters> counters, size_t bytes, const Info& device);
  explicit HostBuffer(std::span<std::byte> borrowed) : view_(borrowed) {}

  uint64_t address() const override { return reinterpret_cast<uintptr_t>(view_.data()); }
  size_t size() const override { return view_.size(); }

  void Write(size_t offset, std::span<const std::byte> bytes) override;
  void Read(size_t offset, std::span<std::byte> bytes) override;

  std::span<std::byte> HostView() override { return view_; }
  void Fetch() override {}
  void Publish() override {}

 private:
  std::shared_ptr<Counters> counters_;
  std::shared_ptr<std::byte> memory_;
  std::span<std::byte> view_;
  std::optional<Charge> charge_;
};

}  // namespace radeonml::device
