#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "base/host_tensor.h"
#include "device/device.h"
#include "executable/executable.h"

namespace radeonml::runtime {

using Buffers = std::vector<std::shared_ptr<device::Buffer>>;

/// Gives the bytes of an executable's constant, by its index. Several threads may call it at once.
/// `room` is the buffer itself, if that is the host's memory. The source may make the tensor there.
using ConstantSource = std::function<HostTensor(size_t index, std::span<std::byte> room)>;

/// The constants that are on a device, by their digests.
class Constants {
 public:
  explicit Constants(device::Device& device) : device_(device) {}

  /// Uploads those that are missing. Each buffer lives as long as a caller holds it.
  Buffers Upload(std::span<const executable::Constant> constants, const ConstantSource& source);
  /// Of those that are alive, but for the exceptions.
  size_t Bytes(const std::unordered_set<Digest>& exceptions = {}) const;

 private:
  device::Device& device_;
  std::unordered_map<Digest, std::weak_ptr<device::Buffer>> buffers_;
};

}  // namespace radeonml::runtime
