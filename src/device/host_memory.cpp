#include "device/host_memory.h"

#include <algorithm>
#include <new>
#include <utility>

#include "base/system/system.h"

namespace radeonml::device {

std::shared_ptr<std::byte> AllocateOnHost(size_t bytes) {
  static constexpr std::align_val_t kCacheLine{64};
  auto* memory = static_cast<std::byte*>(operator new(bytes, kCacheLine, std::nothrow));
  if (memory == nullptr) Fail(Status::kOutOfMemory, "the host has no room for {} bytes", bytes);
  system::PreferLargePages(memory, bytes);
  return {memory, [](std::byte* own) { operator delete(own, kCacheLine); }};
}

HostBuffer::HostBuffer(std::shared_ptr<Counters> counters, size_t bytes, const Info& device)
    : counters_(std::move(counters)),
      memory_(AllocateOnHost(PaddedSize(bytes, device))),
      view_(memory_.get(), bytes),
      charge_(std::in_place, *counters_, bytes) {}

void HostBuffer::Write(size_t offset, std::span<const std::byte> bytes) {
  ExpectWithin(*this, offset, bytes.size());
  Fetch();
  std::copy_n(bytes.data(), bytes.size(), view_.data() + offset);
}

void HostBuffer::Read(size_t offset, std::span<std::byte> bytes) {
  ExpectWithin(*this, offset, bytes.size());
  Fetch();
  std::copy_n(view_.data() + offset, bytes.size(), bytes.data());
}

}  // namespace radeonml::device
