#pragma once

#include <cstddef>
#include <list>
#include <memory>
#include <span>
#include <vector>

#include "device/device.h"

namespace radeonml::runtime {

/// The recordings of the latest command lists. A list is found by its whole contents, so a hit is
/// always right, whichever buffers have moved.
class RecordingCache {
 public:
  static constexpr size_t kMostBytes = size_t{16} << 20U;
  /// So many stay whatever they take, for a renderer that cycles through its frames in flight.
  static constexpr size_t kLeastCount = 8;

  /// Null if there is none. It allocates nothing.
  std::shared_ptr<device::Recording> Find(std::span<const device::Command> commands);
  std::shared_ptr<device::Recording> Add(device::Device& device,
                                         std::span<const device::Command> commands);

 private:
  struct Entry {
    std::vector<device::Command> commands;
    std::shared_ptr<device::Recording> recording;
  };

  std::list<Entry> entries_;  ///< The one that was used last is first.
  size_t bytes_ = 0;
};

}  // namespace radeonml::runtime
