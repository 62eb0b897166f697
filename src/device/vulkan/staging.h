#pragma once

#include <cstddef>
#include <list>
#include <span>

#include "device/vulkan/gpu.h"
#include "device/vulkan/memory.h"
#include "device/vulkan/queue.h"

namespace radeonml::device::vulkan {

/// Copies between the host and memory that it cannot map, through a ring of staging buffers: the
/// host works on one while the device works on the others. Copies follow all submitted work.
///
/// One thread at a time may use it. After an exception it can only be destroyed, which waits.
class Staging {
 public:
  /// `most_slots` is at least 2.
  Staging(const Gpu& gpu, const Allocator& allocator, Queue& queue, size_t slot_bytes,
          size_t most_slots);

  /// Returns once `bytes` are no longer needed. Small writes share a submission.
  void Write(const Allocation& to, size_t offset, std::span<const std::byte> bytes);
  /// Submits the writes that are left, and waits for all.
  void Finish();

  /// These are complete on return.
  void Read(const Allocation& from, size_t offset, std::span<std::byte> bytes);
  void Copy(const Allocation& from, const Allocation& to, size_t bytes);

 private:
  struct Slot {
    Slot(Queue& queue, VkCommandBuffer own) : commands(own), in_flight(queue) {}

    Allocation memory;  ///< Made on first use.
    VkCommandBuffer commands;
    Submissions in_flight;
  };

  /// The slot whose commands are being recorded. If there is none, a free one becomes that. With
  /// `keeps_last`, the latest one is not free even if the device has finished with it.
  Slot& Open(bool keeps_last = false);
  const Allocation& MemoryOf(Slot& slot) const;
  void RecordCopy(const Allocation& from, const Allocation& to, VkBufferCopy region);
  void Submit();

  const Gpu& gpu_;
  const Allocator& allocator_;
  Queue& queue_;
  size_t slot_bytes_;
  size_t most_slots_;
  CommandPool pool_;
  std::list<Slot> slots_;  ///< From the one that was submitted longest ago.
  bool is_open_ = false;   ///< Whether the last slot is being recorded.
  size_t used_bytes_ = 0;  ///< Of that slot.
};

}  // namespace radeonml::device::vulkan
