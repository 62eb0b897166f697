#include "device/opencl/shared_buffer.h"

#include <vector>

namespace radeonml::device::opencl {

void* SharedBuffer::Memory() {
  if (memory_) return memory_.get();
  // The host view may be mapped, with changes that are not yet published.
  std::vector<std::byte> contents(size());
  if (!contents.empty()) own_->Read(0, contents);
  opencl::Memory made = queue_->Allocate(size());
  queue_->Write(made, contents);
  memory_ = std::move(made);
  return memory_.get();
}

void SharedBuffer::Fetch() { memory_ ? queue_->Read(memory_, HostView()) : own_->Fetch(); }

void SharedBuffer::Publish() { memory_ ? queue_->Write(memory_, HostView()) : own_->Publish(); }

void SharedBuffer::TakeContents() {
  if (!memory_) return;
  queue_->Read(memory_, HostView());
  own_->Publish();
}

void SharedBuffer::GiveContents() {
  if (!memory_) return;
  const std::span<const std::byte> view = HostView();
  own_->Fetch();
  queue_->Write(memory_, view);
}

}  // namespace radeonml::device::opencl
