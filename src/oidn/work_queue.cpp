#include "oidn/work_queue.h"

#include <utility>

namespace radeonml::oidn {

void WorkQueue::Add(std::function<void()> task) {
  const std::scoped_lock lock(mutex_);
  if (!thread_.joinable()) thread_ = std::jthread(std::bind_front(&WorkQueue::Serve, this));
  tasks_.push_back(std::move(task));
  changed_.notify_all();
}

void WorkQueue::Wait() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return tasks_.empty(); });
  if (error_) std::rethrow_exception(std::exchange(error_, nullptr));
}

void WorkQueue::Serve(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, stop, [&] { return !tasks_.empty(); })) {
    std::function<void()> task = std::move(tasks_.front());
    lock.unlock();
    std::exception_ptr error;
    try {
      task();
    } catch (...) {
      error = std::current_exception();
    }
    task = nullptr;
    lock.lock();
    if (!error_) error_ = error;
    tasks_.pop_front();
    changed_.notify_all();
  }
}

}  // namespace radeonml::oidn
