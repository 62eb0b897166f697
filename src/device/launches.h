// What the recordings of every back end share.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "base/dims.h"
#include "base/error.h"
#include "device/accounting.h"
#include "device/device.h"

namespace radeonml::device {

/// Throws unless the launch suits a kernel of the device that has these services.
template <typename BackendKernel, typename Services>
const BackendKernel& KernelOf(const Launch& launch, const Services& services) {
  const auto* kernel = dynamic_cast<const BackendKernel*>(launch.kernel);
  Expect(kernel != nullptr && &kernel->services() == &services, "a kernel of this device");
  Expect(launch.arguments.size() == kernel->argument_bytes(), "the arguments that a kernel takes");
  return *kernel;
}

template <typename T>
std::vector<std::byte> BytesOf(const T& value) {
  const auto bytes = std::as_bytes(std::span(&value, 1));
  return {bytes.begin(), bytes.end()};
}

/// What each launch passes to its kernel: its arguments or, if `is_too_large(bytes)`, their address
/// in a buffer. That comes from `allocate(bytes)`, which is called at most once.
template <typename IsTooLarge, typename Allocate>
std::vector<std::vector<std::byte>> PlaceArguments(std::span<const Launch> launches,
                                                   IsTooLarge is_too_large, Allocate allocate) {
  std::vector<std::vector<std::byte>> passed(launches.size());
  std::vector<std::byte> spilled;
  std::vector<std::pair<size_t, size_t>> offsets;
  for (size_t i = 0; i < launches.size(); ++i) {
    const std::vector<std::byte>& arguments = launches[i].arguments;
    if (launches[i].argument_address != 0) {
      passed[i] = BytesOf(launches[i].argument_address);
    } else if (is_too_large(arguments.size())) {
      offsets.emplace_back(i, spilled.size());
      spilled.insert(spilled.end(), arguments.begin(), arguments.end());
      spilled.resize(RoundUp(spilled.size(), kBufferAlignment));
    } else {
      passed[i] = arguments;
    }
  }
  if (spilled.empty()) return passed;

  Buffer& buffer = allocate(spilled.size());
  buffer.Write(0, spilled);
  for (const auto& [launch, offset] : offsets) passed[launch] = BytesOf(buffer.address() + offset);
  return passed;
}

/// As that `allocate`, where the host may not stop to write to a buffer.
[[noreturn]] inline Buffer& RefuseToPlace(size_t /*bytes*/) {
  Fail(Status::kInternal, "internal error: large arguments have no address");
}

}  // namespace radeonml::device
