#pragma once

#include <algorithm>
#include <chrono>

namespace radeonml::gpu_check {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;
using Moment = std::chrono::time_point<Clock, Seconds>;

/// Shares the time up to `end` among stages. Each has a floor, which no earlier stage can take.
class Budget {
 public:
  Budget(Moment end, Seconds sum_of_floors) : end_(end), floors_left_(sum_of_floors) {}

  /// The deadline of the next stage: its floor, and half of the time that is no stage's floor. The
  /// last stage gets all. Where the floors do not fit, they all shrink in proportion.
  Moment Next(Seconds floor, Moment now = Clock::now()) {
    const Seconds left = std::max(end_ - now, Seconds::zero());
    const Seconds spare = left - floors_left_;
    const Seconds share = left * (floor / floors_left_);
    floors_left_ -= floor;
    if (spare < Seconds::zero() || floors_left_ <= Seconds::zero()) return now + share;
    return now + floor + spare / 2;
  }

 private:
  Moment end_;
  Seconds floors_left_;
};

}  // namespace radeonml::gpu_check
