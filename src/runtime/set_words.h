// A kernel that moves a few words in the order of a queue, so that the host need not wait to.
#pragma once

#include <array>
#include <cstdint>
#include <memory>

#include "device/device.h"

namespace radeonml::runtime {

class Context;

/// The arguments of set_words.k. They fill the 128 bytes that every device can carry.
struct SetWords {
  uint64_t target = 0;
  uint64_t source = 0;  ///< Always readable: lavapipe makes a uniform load in a branch not taken.
  uint32_t count = 0;   ///< Of `words`. With 0, the kernel copies the word at `source`.
  std::array<uint32_t, 27> words{};

  static std::shared_ptr<device::Kernel> Compile(Context& context);
  device::Launch Launch(const device::Kernel& kernel, bool waits) const;
};

}  // namespace radeonml::runtime
