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
  /// The last recording stays even if it takes more.
  static constexpr size_t kMostBytes = size_t{16} << 20U;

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
