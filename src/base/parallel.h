#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <future>
#include <vector>

#include "base/cancellation.h"
#include "base/system/system.h"

namespace radeonml {

/// Calls `function` for 0 to `count` - 1, on this thread and as many more as there are other cores,
/// or on `most_threads` in all.
/// An exception, or this thread's cancellation, stops them all after the calls that have begun.
template <typename Function>
void ParallelFor(size_t count, const Function& function, int most_threads = 0) {
  std::atomic<size_t> next = 0;
  const auto work = [&] {
    try {
      for (size_t i = next++; i < count; i = next++) {
        ThrowIfCancelled();
        function(i);
      }
    } catch (...) {
      next = count;
      throw;
    }
  };
  // A future of `std::async` waits in its destructor, so no thread outlives an exception.
  std::vector<std::future<void>> others;
  const size_t threads =
      count <= 1
          ? 1
          : std::min<size_t>(count, most_threads != 0 ? most_threads : system::UsableCores());
  for (size_t i = 1; i < threads; ++i) others.push_back(std::async(std::launch::async, work));
  work();
  for (std::future<void>& other : others) other.get();
}

/// Starts `function` on a thread whose stack suits NVIDIA's compilers, which the caller's may not.
/// The future waits in its destructor.
template <typename Function>
auto AsyncOnLargeStack(Function function) {
  return std::async(std::launch::async, [function] {
    std::packaged_task<decltype(function())()> task(function);
    system::CallOnLargeStack([&] { task(); });
    return task.get_future().get();
  });
}

}  // namespace radeonml
