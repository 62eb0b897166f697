#pragma once

#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "device/cpu/thread_pool.h"
#include "device/device.h"

namespace radeonml::device::cpu {

/// Runs commands on a pool of threads, each of which has a workspace.
class Executor {
 public:
  explicit Executor(int threads) : pool_(threads) {}

  /// Makes the workspaces large enough for the commands. Any thread may call it.
  void Prepare(std::span<const Command> commands);
  /// Runs prepared commands in order, for one caller at a time. It allocates nothing.
  void Execute(std::span<const Command> commands);

 private:
  struct Workspaces {
    size_t bytes = 0;  ///< Of each.
    std::shared_ptr<std::byte> memory;
  };

  ThreadPool pool_;
  std::mutex mutex_;
  Workspaces workspaces_;
};

}  // namespace radeonml::device::cpu
