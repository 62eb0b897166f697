#pragma once

#include <memory>

#include "device/device.h"
#include "device/opencl/queue.h"

namespace radeonml::device::opencl {

/// A device's buffer that can stand in for a `cl_mem`. Once it does, the `cl_mem` has the true
/// contents, and they pass through the buffer's host view.
class SharedBuffer final : public Buffer {
 public:
  SharedBuffer(std::shared_ptr<Buffer> own, std::shared_ptr<const Queue> queue)
      : own_(std::move(own)), queue_(std::move(queue)) {}

  /// Stands in for the caller's `cl_mem` from now on.
  void Adopt(void* memory) { memory_ = queue_->Retain(memory, size()); }
  /// The `cl_mem`. If there is none yet, one is made with the buffer's contents.
  void* Memory();

  uint64_t address() const override { return own_->address(); }
  size_t size() const override { return own_->size(); }
  void Write(size_t offset, std::span<const std::byte> bytes) override {
    own_->Write(offset, bytes);
  }
  void Read(size_t offset, std::span<std::byte> bytes) override { own_->Read(offset, bytes); }

  std::span<std::byte> HostView() override { return own_->HostView(); }
  void Fetch() override;
  void Publish() override;
  void TakeContents() override;
  void GiveContents() override;

 private:
  std::shared_ptr<Buffer> own_;
  std::shared_ptr<const Queue> queue_;
  opencl::Memory memory_;
};

}  // namespace radeonml::device::opencl
