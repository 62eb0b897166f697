#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

#include "base/cancellation.h"
#include "base/system/system.h"

namespace radeonml::device::cpu {

/// Threads that share out tasks with their caller. They start when they are first needed, wait
/// briefly for the next kernel of a run, and then sleep. It serves one caller at a time.
class ThreadPool {
 public:
  /// `threads` counts the caller.
  explicit ThreadPool(int threads) : shares_(threads) {}
  ~ThreadPool();
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;

  int threads() const { return static_cast<int>(shares_.size()); }

  /// Calls `run(task, thread)` for each task. If the caller is cancelled, so are the other threads.
  template <typename Run>
  void ForEach(int64_t tasks, const Run& run) {
    Share(tasks, &run, [](const void* closure, int64_t task, int thread) {
      (*static_cast<const Run*>(closure))(task, thread);
    });
  }

 private:
  using Thunk = void (*)(const void*, int64_t, int);

  /// A thread starts on tasks of its own, so that from kernel to kernel it keeps to one part of an
  /// image. Then it helps the others.
  struct alignas(64) Tasks {
    std::atomic<int64_t> next = 0;
    int64_t end = 0;
  };

  void Share(int64_t tasks, const void* closure, Thunk thunk);
  void StartThreads();
  void Work(int thread);
  void Serve(int thread);
  /// Returns the next epoch in which a job is open, or 0 if the pool is being destroyed.
  uint64_t AwaitJob(uint64_t last);

  std::vector<Tasks> shares_;
  std::function<void()> take_affinity_ = system::ProcessAffinity();
  const void* closure_ = nullptr;
  Thunk thunk_ = nullptr;
  Canceller canceller_;
  std::exception_ptr failure_;  ///< Of another thread, in this job.
  /// Odd while a job is open. The caller waits only for threads that have joined it, and never for
  /// one that the system has yet to wake.
  std::atomic<uint64_t> epoch_ = 0;
  std::atomic<int> joined_ = 0;
  std::atomic<int> sleepers_ = 0;
  std::mutex mutex_;
  std::condition_variable wake_;
  bool is_ending_ = false;
  bool has_started_ = false;
  std::vector<std::thread> threads_;
};

}  // namespace radeonml::device::cpu
