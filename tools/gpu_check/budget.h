#pragma once

#include <algorithm>
#include <chrono>

namespace radeonml::gpu_check {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;
using Moment = std::chrono::time_point<Clock, Seconds>;

/// Shares the time up to `end` among stages, by their weights. What one leaves goes to the rest.
class Budget {
 public:
  Budget(Moment end, double total_weight) : end_(end), weight_left_(total_weight) {}

  /// The deadline of the next stage. Earlier stages matter more, so one may take twice its share,
  /// but never more than half of what the later ones have.
  Moment Next(double weight, Moment now = Clock::now()) {
    const Seconds left = std::max(end_ - now, Seconds::zero());
    const Seconds share = left * weight / weight_left_;
    weight_left_ -= weight;
    return now + share + std::min(share, (left - share) / 2);
  }

 private:
  Moment end_;
  double weight_left_;
};

}  // namespace radeonml::gpu_check
