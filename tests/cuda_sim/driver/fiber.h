#pragma once

#include <csignal>
#include <cstddef>

#include "driver/memory.h"

namespace cuda_sim {

/// A suspended flow of control: its stack pointer.
using Fiber = void*;

/// Suspends the caller into `from`, and resumes `to`. Unlike swapcontext, it makes no system call.
extern "C" void cuda_sim_switch(Fiber* from, Fiber to);

/// The stacks of a group's threads.
class Stacks {
 public:
  /// A fiber on stack `index` that calls `start`, which must not return.
  Fiber Start(size_t index, void (*start)());
  Range range() const { return space_.range(); }

 private:
  // A GPU's thread has at most 512 KiB. The odd part keeps the stacks in different cache sets.
  static constexpr size_t kStride = (size_t{576} << 10U) + 448;

  Mapping space_{1024 * kStride};
  size_t opened_ = 0;
};

/// While one exists, a fault of the processor on this thread calls `handler`, which must switch to
/// another fiber. There is one at a time.
class Traps {
 public:
  explicit Traps(void (*handler)(int signal));
  Traps(const Traps&) = delete;
  Traps& operator=(const Traps&) = delete;
  ~Traps();

 private:
  stack_t old_stack_{};
};

}  // namespace cuda_sim
