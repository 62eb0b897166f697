#pragma once

#include <algorithm>
#include <memory>

#include "device/registry.h"
#include "session/harness.h"

namespace radeonml::session {

inline std::shared_ptr<device::Device> Cpu(int threads = 0) {
  return device::OpenDevice("cpu", {.most_threads = threads});
}

inline std::shared_ptr<device::Device> Interpreter() { return device::OpenDevice("host"); }

inline bool HaveSameBits(const HostTensor& a, const HostTensor& b) {
  return std::ranges::equal(a.bytes(), b.bytes());
}

}  // namespace radeonml::session
