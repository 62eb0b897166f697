#include "device/cpu/executor.h"

#include <algorithm>

#include "device/cpu/launches.h"
#include "device/host_memory.h"

namespace radeonml::device::cpu {

void Executor::Prepare(std::span<const Command> commands) {
  size_t bytes = 0;
  for (const Command& command : commands) {
    WithLaunch(command, pool_.threads(),
               [&](const Launch& launch) { bytes = std::max(bytes, launch.workspace_bytes()); });
  }
  const std::scoped_lock lock(mutex_);
  if (bytes <= workspaces_.bytes) return;
  // With room to grow, as the keys of a decoder do. Pages that are never touched cost nothing.
  constexpr int64_t kPage = 4096;
  const int64_t each = RoundUp(static_cast<int64_t>(bytes + bytes / 2), kPage);
  workspaces_ = {static_cast<size_t>(each), AllocateOnHost(CheckedMul(each, pool_.threads()))};
}

void Executor::Execute(std::span<const Command> commands) {
  std::unique_lock lock(mutex_);
  const Workspaces workspaces = workspaces_;
  lock.unlock();
  for (const Command& command : commands) {
    ThrowIfCancelled();
    WithLaunch(command, pool_.threads(), [&](const auto& launch) {
      const auto run = [&](int64_t task, int thread) {
        launch.Run(task, workspaces.memory.get() + thread * workspaces.bytes);
      };
      if (launch.is_shared()) return pool_.ForEach(launch.tasks(), run);
      for (int64_t task = 0; task < launch.tasks(); ++task) {
        if (task > 0) ThrowIfCancelled();
        run(task, 0);
      }
    });
  }
}

}  // namespace radeonml::device::cpu
