#include "device/cpu/queue.h"

#include <algorithm>
#include <chrono>

namespace radeonml::device::cpu {

using Clock = std::chrono::steady_clock;

Queue::~Queue() {
  {
    const std::scoped_lock lock(mutex_);
    is_ending_ = true;
  }
  changed_.notify_all();
  if (thread_.joinable()) thread_.join();
}

void Queue::Run(std::span<const Command> commands, std::vector<double>* seconds) {
  constexpr std::chrono::milliseconds kBetweenChecks{10};
  std::unique_lock lock(mutex_);
  const auto has_turn = [&, before = submitted_] { return finished_ >= before && !is_busy_; };
  while (!changed_.wait_for(lock, kBetweenChecks, has_turn)) ThrowIfCancelled();
  is_busy_ = true;
  lock.unlock();
  const auto end_turn = [&](Queue* /*queue*/) {
    lock.lock();
    is_busy_ = false;
    changed_.notify_all();
  };
  const std::unique_ptr<Queue, decltype(end_turn)> turn(this, end_turn);

  ++counters.waits;
  if (seconds == nullptr) return executor_.Execute(commands);
  for (const Command& command : commands) {
    const Clock::time_point start = Clock::now();
    executor_.Execute({&command, 1});
    seconds->push_back(std::chrono::duration<double>(Clock::now() - start).count());
  }
}

uint64_t Queue::Submit(std::span<const Command> commands) {
  const std::scoped_lock lock(mutex_);
  if (!thread_.joinable()) thread_ = std::thread([this] { Serve(); });
  waiting_.push_back(commands);
  changed_.notify_all();
  return ++submitted_;
}

bool Queue::WaitFor(uint64_t number, std::chrono::nanoseconds timeout) {
  // A longer one would overflow the clock.
  constexpr std::chrono::nanoseconds kLongest = kForever / 2;
  std::unique_lock lock(mutex_);
  if (finished_ >= number || timeout.count() == 0) return finished_ >= number;
  ++counters.waits;
  return changed_.wait_for(lock, std::min(timeout, kLongest), [&] { return finished_ >= number; });
}

void Queue::ThrowIfFailed() {
  const std::scoped_lock lock(mutex_);
  if (failure_) std::rethrow_exception(failure_);
}

void Queue::Drain() {
  std::unique_lock lock(mutex_);
  const uint64_t number = submitted_;
  lock.unlock();
  WaitFor(number, kForever);
  ThrowIfFailed();
}

void Queue::Serve() {
  take_affinity_();
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [&] { return waiting_.empty() ? is_ending_ : !is_busy_; });
    if (waiting_.empty()) return;
    const std::span<const Command> commands = waiting_.front();
    waiting_.pop_front();
    is_busy_ = true;
    lock.unlock();
    std::exception_ptr failure;
    try {
      executor_.Execute(commands);
    } catch (...) {
      failure = std::current_exception();
    }
    lock.lock();
    if (failure) failure_ = failure;
    is_busy_ = false;
    ++finished_;
    changed_.notify_all();
  }
}

}  // namespace radeonml::device::cpu
