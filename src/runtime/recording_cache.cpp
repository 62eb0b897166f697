#include "runtime/recording_cache.h"

#include <algorithm>

namespace radeonml::runtime {
namespace {

/// No driver tells what a recording takes, so this is an estimate, with our own copies.
size_t BytesOf(size_t commands) {
  constexpr size_t kOfRecording = size_t{32} << 10U;
  constexpr size_t kOfCommand = 1024;
  return kOfRecording + commands * kOfCommand;
}

}  // namespace

std::shared_ptr<device::Recording> RecordingCache::Find(std::span<const device::Command> commands) {
  const auto found = std::ranges::find_if(
      entries_, [&](const Entry& entry) { return std::ranges::equal(entry.commands, commands); });
  if (found == entries_.end()) return nullptr;
  entries_.splice(entries_.begin(), entries_, found);
  return found->recording;
}

std::shared_ptr<device::Recording> RecordingCache::Add(device::Device& device,
                                                       std::span<const device::Command> commands) {
  while (entries_.size() >= kLeastCount && bytes_ + BytesOf(commands.size()) > kMostBytes) {
    bytes_ -= BytesOf(entries_.back().commands.size());
    entries_.pop_back();
  }
  const std::shared_ptr<device::Recording> recording = device.Record(commands);
  entries_.push_front({{commands.begin(), commands.end()}, recording});
  bytes_ += BytesOf(commands.size());
  return recording;
}

}  // namespace radeonml::runtime
