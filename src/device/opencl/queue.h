// The caller's OpenCL queue. No kernel runs on it: it orders the copies of shared buffers.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

namespace radeonml::device::opencl {

/// A reference to a `cl_mem`.
using Memory = std::shared_ptr<void>;

/// Any thread may use it.
class Queue {
 public:
  /// Opens OpenCL's library, and retains a `cl_command_queue`.
  explicit Queue(void* handle);

  /// Zeros unless the device has cl_khr_device_uuid.
  std::array<uint8_t, 16> DeviceUuid() const;

  Memory Allocate(size_t bytes) const;
  /// Throws `kBadParameter` unless it is a buffer of the queue's context, with room for `bytes`.
  Memory Retain(void* memory, size_t bytes) const;

  /// Copies of a buffer's first bytes. Each follows all that was enqueued before it, on a queue
  /// that is out of order too, and is complete on return.
  void Read(const Memory& memory, std::span<std::byte> bytes) const;
  void Write(const Memory& memory, std::span<const std::byte> bytes) const;

 private:
  void Copy(const Memory& from, const Memory& to, size_t bytes) const;

  std::shared_ptr<void> handle_;
};

}  // namespace radeonml::device::opencl
