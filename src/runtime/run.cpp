#include "runtime/run.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <exception>
#include <utility>

#include "base/named_error.h"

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

void CheckThread(Run& run, Run::Faults wanted) {
  const bool wants_all = wanted == Run::Faults::kAll;
  if (!run.WaitFor({}) || (std::exchange(run.is_thread_reported, true) && !wants_all)) return;
  try {
    run.thread.get();
  } catch (const Error& error) {
    // Whoever cancels a run knows of it.
    if (wants_all || error.status() != Status::kCancelled) throw;
  }
}

[[noreturn]] void Throw(executable::Fault fault) {
  if (fault.is_not_finite) throw NotFiniteError(Error(fault.status, fault.message));
  constexpr size_t kMostLengths = 8;
  if (!fault.lengths.empty() && fault.lengths.size() <= kMostLengths) {
    fault.message.insert(fault.lengths_at,
                         fmt::format(" for a length of {}", fmt::join(fault.lengths, " or ")));
  }
  throw NamedError(Error(fault.status, fault.message));
}

}  // namespace

void Run::Follow(const std::shared_future<void>& result) {
  work = std::make_unique<HostWork>(result);
  thread = result;
}

void Run::Check(Faults wanted) {
  using executable::kNoFault;
  if (thread.valid()) return CheckThread(*this, wanted);
  if (watches.empty()) return;
  ReadBack::Slot& slot = lease->slot();
  ReadBack::FaultWords words = slot.unreported;
  for (size_t i = 0; i < words.size(); ++i) {
    if (words[i] != kNoFault) {
      slot.unreported[i] = kNoFault;
    } else if (wanted == Faults::kAll) {
      words[i] = slot.latest[i];
    }
  }
  for (const Watch& watch : watches) {
    const uint32_t node = words[watch.word];
    if (!watch.faults->contains(node)) continue;
    executable::Fault fault = watch.faults->at(node);
    for (const auto& [word, faults] : watches) {  // The trips of a loop may differ in them.
      if (word != watch.word || !faults->contains(node)) continue;
      fault.lengths.insert(faults->at(node).lengths.begin(), faults->at(node).lengths.end());
    }
    Throw(std::move(fault));
  }
  Expect(std::cmp_equal(std::ranges::count(words, kNoFault), words.size()), "a known fault");
}

bool Run::IsOver() const noexcept {
  try {
    return WaitFor({});
  } catch (const std::exception&) {
    return true;
  }
}

}  // namespace radeonml::runtime
