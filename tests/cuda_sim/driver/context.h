#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "driver/failure.h"

namespace cuda_sim {

struct Context;

/// Something that the device has been asked to do. It is done as late as possible: only when the
/// host waits for it, or for work that is ordered after it.
struct Work {
  Context* context;
  std::function<void()> action;  ///< May be empty.
  std::vector<std::shared_ptr<Work>> after;
  bool is_done = false;
  bool was_polled = false;
};
using WorkPtr = std::shared_ptr<Work>;

/// Does `work`, which may be null, and first what it must follow: of that, the latest first.
/// A fault is left in the context.
void Complete(const WorkPtr& work);

/// Throws CUDA_ERROR_NOT_READY the first time that it is asked about pending work, and does the
/// work the second time, so that a loop which polls ends.
void Poll(const WorkPtr& work);

/// The order of a stream.
struct Queue {
  bool is_blocking = true;  ///< Whether it takes turns with the default stream.
  WorkPtr last;
};

struct Context {
  bool is_alive = false;
  std::optional<Failure> fault;  ///< Sticky: only a new context is rid of it.
  Queue default_queue;
  std::vector<std::shared_ptr<Queue>> queues;  ///< A stream's work outlives the stream.

  /// New work that follows all that the next work in `queue` must.
  WorkPtr Enqueue(Queue& queue, std::function<void()> action = {});
  void CompleteAll();
  void ThrowIfFaulted() const;
};

}  // namespace cuda_sim
