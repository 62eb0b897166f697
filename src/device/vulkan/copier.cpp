#include "device/vulkan/copier.h"

#include <algorithm>

#include "base/error.h"

namespace radeonml::device::vulkan {

Copier::Copier(const Gpu& gpu, const Allocator& allocator, Queue& queue)
    : gpu_(gpu), allocator_(allocator), queue_(queue), pool_(gpu), commands_(pool_.Allocate()) {}

void Copier::Write(const Allocation& to, size_t offset, std::span<const std::byte> bytes) {
  if (to.mapped != nullptr) {
    queue_.WaitForAll();
    std::copy_n(bytes.data(), bytes.size(),
                to.mapped + offset);  // GCC 12's ranges go byte by byte.
    return;
  }
  const std::scoped_lock lock(mutex_);
  for (size_t done = 0; done < bytes.size(); done += kStagingBytes) {
    const size_t count = std::min(kStagingBytes, bytes.size() - done);
    std::copy_n(bytes.data() + done, count, Staging().mapped);
    Run(Staging(), to, {.dstOffset = offset + done, .size = count});
  }
}

void Copier::Read(const Allocation& from, size_t offset, std::span<std::byte> bytes) {
  if (from.mapped != nullptr) {
    queue_.WaitForAll();
    std::copy_n(from.mapped + offset, bytes.size(), bytes.data());
    return;
  }
  const std::scoped_lock lock(mutex_);
  for (size_t done = 0; done < bytes.size(); done += kStagingBytes) {
    const size_t count = std::min(kStagingBytes, bytes.size() - done);
    Run(from, Staging(), {.srcOffset = offset + done, .size = count});
    std::copy_n(Staging().mapped, count, bytes.data() + done);
  }
}

void Copier::Copy(const Allocation& from, const Allocation& to, size_t bytes) {
  const std::scoped_lock lock(mutex_);
  if (bytes > 0) Run(from, to, {.size = bytes});
}

const Allocation& Copier::Staging() {
  if (!staging_.buffer) staging_ = allocator_.Allocate(kStagingBytes, Placement::kHost);
  return staging_;
}

void Copier::Run(const Allocation& from, const Allocation& to, VkBufferCopy region) {
  const bool can_read = (from.usage & VK_BUFFER_USAGE_TRANSFER_SRC_BIT) != 0;
  if (!can_read || (to.usage & VK_BUFFER_USAGE_TRANSFER_DST_BIT) == 0) {
    Fail(Status::kBadParameter,
         "the host must {} a tensor whose VkBuffer lacks VK_BUFFER_USAGE_TRANSFER_{}_BIT",
         can_read ? "write" : "read", can_read ? "DST" : "SRC");
  }
  region.srcOffset += from.offset;
  region.dstOffset += to.offset;
  pool_.Begin(commands_);
  gpu_.vk.CmdCopyBuffer(commands_, from.buffer.get(), to.buffer.get(), 1, &region);
  pool_.End(commands_);
  Submissions submissions(queue_);
  submissions.Add(commands_);
  submissions.Wait();
}

}  // namespace radeonml::device::vulkan
