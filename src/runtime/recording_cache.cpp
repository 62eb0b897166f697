#include "runtime/recording_cache.h"

#include <algorithm>
#include <cstdint>
#include <utility>

namespace radeonml::runtime {
namespace {

/// No driver tells what a recording takes, so this is an estimate, with our own copies.
size_t BytesOf(size_t commands) {
  constexpr size_t kOfRecording = size_t{32} << 10U;
  constexpr size_t kOfCommand = 1024;
  return kOfRecording + commands * kOfCommand;
}

}  // namespace

void RecordingCache::StartRun() {
  ++run_;
  runs_with_new_lists_ =
      std::exchange(has_new_list_, false) ? std::min(runs_with_new_lists_ + 1, kPatience) : 0;
}

std::shared_ptr<device::Recording> RecordingCache::Get(device::Device& device,
                                                       std::span<const device::Command> commands) {
  const auto found = std::ranges::find_if(
      entries_, [&](const Entry& entry) { return std::ranges::equal(entry.commands, commands); });
  if (found != entries_.end()) {
    entries_.splice(entries_.begin(), entries_, found);
    found->run = run_;
    return found->recording;
  }
  has_new_list_ = true;
  if (runs_with_new_lists_ == kPatience && !HasComeBefore(commands)) return nullptr;
  if (!MakeRoom(BytesOf(commands.size()))) return nullptr;

  const std::shared_ptr<device::Recording> recording = device.Record(commands);
  entries_.push_front({{commands.begin(), commands.end()}, recording, run_});
  bytes_ += BytesOf(commands.size());
  return recording;
}

bool RecordingCache::MakeRoom(size_t bytes) {
  while (entries_.size() >= kLeastCount) {
    const Entry& oldest = entries_.back();
    if (bytes_ + bytes <= kMostBytes && run_ - oldest.run <= kMostIdleRuns) break;
    if (oldest.run == run_) return false;
    bytes_ -= BytesOf(oldest.commands.size());
    entries_.pop_back();
  }
  return true;
}

bool RecordingCache::HasComeBefore(std::span<const device::Command> commands) {
  constexpr size_t kMostPassedOver = 1024;
  Digester digester;
  for (const device::Command& command : commands) {
    digester.Add(reinterpret_cast<uintptr_t>(command.kernel.get()))
        .Add(command.workgroups)
        .Add(command.arguments);
  }
  const Digest digest = digester.Finish();
  if (std::ranges::find(passed_over_, digest) != passed_over_.end()) return true;
  if (passed_over_.size() == kMostPassedOver) passed_over_.pop_front();
  passed_over_.push_back(digest);
  return false;
}

}  // namespace radeonml::runtime
