#pragma once

#include <cstddef>
#include <utility>

#include "oidn/device.h"

namespace radeonml::oidn {

class Buffer : public Counted {
 public:
  Buffer(Device& device, Memory memory, size_t bytes)
      : device_(Retained(device)), memory_(std::move(memory)), bytes_(bytes) {}

  Device& device() const { return *device_; }
  const Memory& memory() const { return memory_; }
  size_t bytes() const { return bytes_; }

  /// Its memory from `offset` on. Throws unless `bytes` lie there.
  Memory Part(size_t offset, size_t bytes) const {
    if (offset > bytes_ || bytes > bytes_ - offset) {
      Fail(Code::kInvalidArgument, "{} bytes at {} do not fit a buffer of {}", bytes, offset,
           bytes_);
    }
    return {memory_.owner, memory_.data + offset, memory_.storage};
  }

 private:
  Reference<Device> device_;
  Memory memory_;
  size_t bytes_;
};

}  // namespace radeonml::oidn
