#include "runtime/run.h"

#include <algorithm>
#include <exception>
#include <utility>

namespace radeonml::runtime {
namespace {

class HostWork final : public device::Work {
 public:
  explicit HostWork(std::shared_future<void> result) : result_(std::move(result)) {}

  bool WaitFor(std::chrono::nanoseconds timeout) override {
    // A longer one would overflow the clock.
    constexpr std::chrono::nanoseconds kLongest = device::kForever / 2;
    return result_.wait_for(std::min(timeout, kLongest)) == std::future_status::ready;
  }

 private:
  std::shared_future<void> result_;
};

}  // namespace

void Run::Follow(const std::shared_future<void>& result) {
  work = std::make_unique<HostWork>(result);
  checks.emplace_back([result] {
    if (HostWork(result).WaitFor({})) result.get();
  });
}

bool Run::IsOver() const noexcept {
  try {
    return WaitFor({});
  } catch (const std::exception&) {
    return true;
  }
}

}  // namespace radeonml::runtime
