#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <list>
#include <memory>
#include <span>
#include <vector>

#include "base/digest.h"
#include "device/device.h"

namespace radeonml::runtime {

/// The recordings of the latest command lists. A list is found by its whole contents, so a hit is
/// always right, whichever buffers have moved.
///
/// When run after run brings a new list, as each token of a decoder does, recordings would only
/// pile up, and on CUDA take longer to build than to run. Then a list is kept only once it comes
/// again.
class RecordingCache {
 public:
  static constexpr size_t kMostBytes = size_t{16} << 20U;
  /// So many stay whatever they take, for a renderer that cycles through its frames in flight.
  static constexpr size_t kLeastCount = 8;
  /// Of runs in a row that each bring a new list.
  static constexpr int kPatience = 16;
  /// A new list displaces all that have not been used for so many runs.
  static constexpr uint64_t kMostIdleRuns = 128;

  void StartRun();
  /// Null if the list is not worth keeping. A hit allocates nothing.
  std::shared_ptr<device::Recording> Get(device::Device& device,
                                         std::span<const device::Command> commands);

 private:
  struct Entry {
    std::vector<device::Command> commands;
    std::shared_ptr<device::Recording> recording;
    uint64_t run = 0;  ///< The last one that used it.
  };

  /// Evicts nothing that this run has used, or a long run would displace its own start.
  bool MakeRoom(size_t bytes);
  /// Notes the list, if it is not among those that were passed over lately.
  bool HasComeBefore(std::span<const device::Command> commands);

  std::list<Entry> entries_;  ///< The one that was used last is first.
  size_t bytes_ = 0;
  uint64_t run_ = 0;
  bool has_new_list_ = false;  ///< In this run.
  int runs_with_new_lists_ = 0;
  std::deque<Digest> passed_over_;
};

}  // namespace radeonml::runtime
