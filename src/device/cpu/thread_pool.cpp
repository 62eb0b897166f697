#include "device/cpu/thread_pool.h"

#include <hwy/cache_control.h>

#include <chrono>
#include <utility>

namespace radeonml::device::cpu {
namespace {

/// How long a thread stays awake with nothing to do. Waking one takes about a fifth of this.
constexpr std::chrono::microseconds kPatience{300};

/// One round of a busy wait. It gives way to any other thread that wants the core.
void Relax(unsigned round) {
  constexpr unsigned kPauses = 32;
  round % kPauses == kPauses - 1 ? std::this_thread::yield() : hwy::Pause();
}

}  // namespace

ThreadPool::~ThreadPool() {
  {
    const std::scoped_lock lock(mutex_);
    is_ending_ = true;
  }
  wake_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

void ThreadPool::Share(int64_t tasks, const void* closure, Thunk thunk) {
  closure_ = closure;
  thunk_ = thunk;
  for (int i = 0; i < threads(); ++i) {
    shares_[i].next.store(tasks * i / threads(), std::memory_order_relaxed);
    shares_[i].end = tasks * (i + 1) / threads();
  }
  if (!std::exchange(has_started_, true)) StartThreads();
  ++epoch_;
  if (sleepers_ > 0) {
    const std::scoped_lock lock(mutex_);
    wake_.notify_all();
  }
  try {
    Work(0);
    ++epoch_;
    for (unsigned round = 0; joined_ > 0; Relax(round++)) ThrowIfCancelled();
  } catch (...) {
    epoch_ += epoch_ % 2;
    for (unsigned round = 0; joined_ > 0; Relax(round++)) canceller_.Cancel();
    failure_ = nullptr;
    throw;
  }
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

void ThreadPool::StartThreads() {
  try {
    for (int i = 1; i < threads(); ++i) threads_.emplace_back([this, i] { Serve(i); });
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the others take their tasks.
  }
}

void ThreadPool::Work(int thread) {
  for (int i = 0; i < threads(); ++i) {
    Tasks& share = shares_[(thread + i) % threads()];
    while (share.next.load(std::memory_order_relaxed) < share.end) {
      ThrowIfCancelled();
      const int64_t task = share.next.fetch_add(1, std::memory_order_relaxed);
      if (task < share.end) thunk_(closure_, task, thread);
    }
  }
}

void ThreadPool::Serve(int thread) {
  take_affinity_();
  for (uint64_t epoch = AwaitJob(0); epoch != 0; epoch = AwaitJob(epoch)) {
    const Canceller::Scope scope(canceller_);
    ++joined_;
    try {
      if (epoch_ == epoch) Work(thread);
    } catch (...) {
      const std::scoped_lock lock(mutex_);
      failure_ = std::current_exception();
    }
    --joined_;
  }
}

uint64_t ThreadPool::AwaitJob(uint64_t last) {
  uint64_t epoch = 0;
  const auto has_job = [&] {
    epoch = epoch_;
    return epoch % 2 == 1 && epoch != last;
  };
  while (true) {
    const auto deadline = std::chrono::steady_clock::now() + kPatience;
    for (unsigned round = 0; std::chrono::steady_clock::now() < deadline; Relax(round++)) {
      if (has_job()) return epoch;
    }
    // It may wake too late for the job that called it, and then waits awake for the next.
    std::unique_lock lock(mutex_);
    ++sleepers_;
    if (!is_ending_ && !has_job()) wake_.wait(lock);
    --sleepers_;
    if (is_ending_) return 0;
  }
}

}  // namespace radeonml::device::cpu
