#include "device/vulkan/staging.h"

#include <algorithm>
#include <utility>

#include "base/dims.h"
#include "base/error.h"
#include "device/accounting.h"

namespace radeonml::device::vulkan {

Staging::Staging(const Gpu& gpu, const Allocator& allocator, Queue& queue, size_t slot_bytes,
                 size_t most_slots)
    : gpu_(gpu),
      allocator_(allocator),
      queue_(queue),
      slot_bytes_(slot_bytes),
      most_slots_(most_slots),
      pool_(gpu) {}

void Staging::Write(const Allocation& to, size_t offset, std::span<const std::byte> bytes) {
  for (size_t done = 0; done < bytes.size();) {
    const Allocation& staged = MemoryOf(Open());
    const size_t count = std::min(slot_bytes_ - used_bytes_, bytes.size() - done);
    std::copy_n(bytes.data() + done, count, staged.mapped + used_bytes_);
    RecordCopy(staged, to, {.srcOffset = used_bytes_, .dstOffset = offset + done, .size = count});
    done += count;
    used_bytes_ = std::min<size_t>(RoundUp(used_bytes_ + count, kCopyAlignment), slot_bytes_);
    if (used_bytes_ == slot_bytes_) Submit();
  }
}

void Staging::Finish() {
  if (is_open_) Submit();
  if (!slots_.empty()) slots_.back().in_flight.Wait();
}

void Staging::Read(const Allocation& from, size_t offset, std::span<std::byte> bytes) {
  // Each piece is on its way while the host takes the one before it out of its slot.
  Slot* arriving = nullptr;
  for (size_t at = 0; at < bytes.size() || arriving != nullptr; at += slot_bytes_) {
    Slot* next = nullptr;
    if (at < bytes.size()) {
      next = &Open(/*keeps_last=*/arriving != nullptr);
      RecordCopy(from, MemoryOf(*next),
                 {.srcOffset = offset + at, .size = std::min(slot_bytes_, bytes.size() - at)});
      Submit();
    }
    if (Slot* arrived = std::exchange(arriving, next)) {
      const std::span<std::byte> rest = bytes.subspan(at - slot_bytes_);
      const size_t count = std::min(slot_bytes_, rest.size());
      arrived->in_flight.Wait();
      allocator_.Invalidate(arrived->memory, count);
      std::copy_n(arrived->memory.mapped, count, rest.data());
    }
  }
}

void Staging::Copy(const Allocation& from, const Allocation& to, size_t bytes) {
  if (bytes == 0) return;
  allocator_.Flush(from, bytes);
  allocator_.Flush(to, bytes);  // Or what the host once wrote there might land on top of the copy.
  Open();
  RecordCopy(from, to, {.size = bytes});
  Finish();
  allocator_.Invalidate(to, bytes);
}

Staging::Slot& Staging::Open(bool keeps_last) {
  if (is_open_) return slots_.back();
  // The ring grows only while the device lags behind the host.
  const bool has_spare = slots_.size() > (keeps_last ? 1 : 0);
  if (slots_.size() < most_slots_ && !(has_spare && slots_.front().in_flight.Wait({}))) {
    slots_.emplace_front(queue_, pool_.Allocate());
  }
  slots_.splice(slots_.end(), slots_, slots_.begin());
  Slot& slot = slots_.back();
  slot.in_flight.Wait();
  pool_.Begin(slot.commands);
  is_open_ = true;
  used_bytes_ = 0;
  return slot;
}

const Allocation& Staging::MemoryOf(Slot& slot) const {
  if (!slot.memory.buffer) slot.memory = allocator_.Allocate(slot_bytes_, Placement::kHost);
  return slot.memory;
}

void Staging::RecordCopy(const Allocation& from, const Allocation& to, VkBufferCopy region) {
  const bool can_read = (from.usage & VK_BUFFER_USAGE_TRANSFER_SRC_BIT) != 0;
  if (!can_read || (to.usage & VK_BUFFER_USAGE_TRANSFER_DST_BIT) == 0) {
    Fail(Status::kBadParameter,
         "the host must {} a tensor whose VkBuffer lacks VK_BUFFER_USAGE_TRANSFER_{}_BIT",
         can_read ? "write" : "read", can_read ? "DST" : "SRC");
  }
  region.srcOffset += from.offset;
  region.dstOffset += to.offset;
  gpu_.vk.CmdCopyBuffer(slots_.back().commands, from.buffer.get(), to.buffer.get(), 1, &region);
}

void Staging::Submit() {
  Slot& slot = slots_.back();
  is_open_ = false;
  allocator_.Flush(slot.memory, used_bytes_);
  pool_.End(slot.commands);
  slot.in_flight.Add(slot.commands);
}

}  // namespace radeonml::device::vulkan
