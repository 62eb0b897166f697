#pragma once

#include <condition_variable>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>

namespace radeonml::oidn {

/// Runs tasks in order, on a thread that it starts for the first of them.
class WorkQueue {
 public:
  void Add(std::function<void()> task);
  /// Waits for every task, and throws the first exception since the last wait.
  void Wait();

 private:
  void Serve(const std::stop_token& stop);

  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::deque<std::function<void()>> tasks_;  ///< The one that is running is still the first.
  std::exception_ptr error_;
  std::jthread thread_;
};

}  // namespace radeonml::oidn
