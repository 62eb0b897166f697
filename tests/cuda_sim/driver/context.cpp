#include "driver/context.h"

#include <algorithm>
#include <utility>

namespace cuda_sim {
namespace {

void Perform(Work& work) {
  work.is_done = true;
  const std::function<void()> action = std::exchange(work.action, nullptr);
  if (!action || work.context->fault) return;
  try {
    action();
  } catch (const Failure& failure) {
    work.context->fault = failure;
  } catch (const std::exception& error) {
    work.context->fault = Failure(CUDA_ERROR_UNKNOWN, error.what());
  }
}

bool IsPending(const WorkPtr& work) { return work && !work->is_done; }

}  // namespace

void Complete(const WorkPtr& work) {
  std::vector<WorkPtr> path = {work};
  while (!path.empty()) {
    const WorkPtr top = path.back();
    if (!IsPending(top)) {
      path.pop_back();
    } else if (top->after.empty()) {
      Perform(*top);
    } else {
      path.push_back(std::move(top->after.back()));
      top->after.pop_back();
    }
  }
}

void Poll(const WorkPtr& work) {
  Require(!IsPending(work) || std::exchange(work->was_polled, true), CUDA_ERROR_NOT_READY,
          "the work is not done");
  Complete(work);
}

WorkPtr Context::Enqueue(Queue& queue, std::function<void()> action) {
  std::vector<WorkPtr> after = {queue.last};
  if (&queue == &default_queue) {
    for (const auto& other : queues) {
      if (other->is_blocking) after.push_back(other->last);
    }
  } else if (queue.is_blocking) {
    after.push_back(default_queue.last);
  }
  queue.last = std::make_shared<Work>(Work{this, std::move(action), std::move(after)});
  return queue.last;
}

void Context::CompleteAll() {
  std::for_each(queues.rbegin(), queues.rend(), [](const auto& queue) { Complete(queue->last); });
  Complete(default_queue.last);
}

void Context::ThrowIfFaulted() const {
  if (fault) throw Failure(*fault);
}

}  // namespace cuda_sim
