#pragma once

#include <chrono>
#include <future>
#include <thread>

#include "fuzz/fuzzer.h"

namespace radeonml::fuzz {

/// A valid model may run for hours. One that does not stop when it is cancelled is a find.
/// The model must outlive its watchdog.
class Watchdog {
 public:
  explicit Watchdog(rml_model model)
      : thread_([model, done = done_.get_future()] {
          while (done.wait_for(kPatience) == std::future_status::timeout) rmlCancelModel(model);
        }) {}
  ~Watchdog() { done_.set_value(); }
  Watchdog(const Watchdog&) = delete;
  Watchdog& operator=(const Watchdog&) = delete;

 private:
  static constexpr std::chrono::milliseconds kPatience{100};

  std::promise<void> done_;
  std::jthread thread_;
};

}  // namespace radeonml::fuzz
