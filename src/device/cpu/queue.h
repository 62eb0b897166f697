#pragma once

#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>
#include <span>
#include <thread>

#include "device/cpu/executor.h"

namespace radeonml::device::cpu {

/// Orders runs as a GPU's queue does. A blocking run works on its caller's thread. Submitted runs
/// work on a thread of the queue's, which starts with the first. Any thread may use it.
class Queue {
 public:
  explicit Queue(int threads) : executor_(threads) {}
  /// Finishes what was submitted.
  ~Queue();
  Queue(const Queue&) = delete;
  Queue& operator=(const Queue&) = delete;

  void Prepare(std::span<const Command> commands) { executor_.Prepare(commands); }
  /// These take prepared commands. With `seconds`, it times each.
  void Run(std::span<const Command> commands, std::vector<double>* seconds = nullptr);
  /// Returns the run's number. The commands must outlive it.
  uint64_t Submit(std::span<const Command> commands);

  /// Whether the run with that number has finished in that time.
  bool WaitFor(uint64_t number, std::chrono::nanoseconds timeout);
  /// Waits for all that was submitted so far.
  void Drain();
  /// Only an internal error fails a submitted run. The device then counts as lost.
  void ThrowIfFailed();

  Counters counters;

 private:
  void Serve();

  Executor executor_;
  std::function<void()> take_affinity_ = system::ProcessAffinity();
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::span<const Command>> waiting_;
  uint64_t submitted_ = 0;
  uint64_t finished_ = 0;
  bool is_busy_ = false;
  bool is_ending_ = false;
  std::exception_ptr failure_;
  std::thread thread_;
};

}  // namespace radeonml::device::cpu
