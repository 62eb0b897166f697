#pragma once

#include <csignal>
#include <cstdint>
#include <ctime>

#include "intercept.h"

namespace shim {

/// The CPU time of this thread, which other load on the machine hardly changes.
inline double ThreadSeconds() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return static_cast<double>(now.tv_sec) + static_cast<double>(now.tv_nsec) * 1e-9;
}

/// Has another thread call `expire` with `id`, if this one uses `seconds` of CPU time meanwhile.
class TimeLimit {
 public:
  TimeLimit(double seconds, void (*expire)(sigval), int id) {
    sigevent event{};
    event.sigev_notify = SIGEV_THREAD;
    event.sigev_notify_function = expire;
    event.sigev_value.sival_int = id;
    const auto milliseconds = static_cast<int64_t>(seconds * 1000);
    const itimerspec once{.it_value = {milliseconds / 1000, milliseconds % 1000 * 1'000'000}};
    if (timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer_) != 0) Stop("cannot create a timer");
    timer_settime(timer_, 0, &once, nullptr);
  }
  ~TimeLimit() { timer_delete(timer_); }
  TimeLimit(const TimeLimit&) = delete;
  TimeLimit& operator=(const TimeLimit&) = delete;

 private:
  timer_t timer_{};
};

}  // namespace shim
