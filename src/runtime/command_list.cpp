#include "runtime/command_list.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/cancellation.h"
#include "base/dims.h"
#include "device/accounting.h"

namespace radeonml::runtime {
namespace {

using Action = SetWords::Action;
using Kind = Destination::Kind;

/// If a run is still in flight or unreleased so many runs later, its list takes a new ring and
/// records again.
constexpr size_t kRingSlots = 255;

}  // namespace

void CommandList::Reserve() {
  if (!runtime_.has_kernels()) return;
  device::Device& device = runtime_.device();
  if (!set_words_) {
    fault_words_ = device.Allocate(sizeof(ReadBack::FaultWords));
    if (device.info().is_borrowed) runtime_.TakeReadBack();
    set_words_ = runtime_.LoadSetWords();
  }
  if (!ring_) {
    ring_ = std::make_shared<ReadBack>(device.AllocateReadBack(ReadBack::Bytes(kRingSlots)), 0,
                                       kRingSlots);
  }
}

size_t CommandList::ReservedBytes() const {
  return runtime_.has_kernels() ? sizeof(ReadBack::FaultWords) + ReadBack::Bytes(kRingSlots) : 0;
}

device::Command& CommandList::Append() {
  if (count_ == commands_.size()) commands_.emplace_back();
  device::Command& command = commands_[count_++];
  command.arguments.clear();
  command = {.arguments = std::move(command.arguments)};
  return command;
}

device::Command& CommandList::Dispatch(const std::shared_ptr<device::Kernel>& kernel,
                                       uint32_t workgroups, std::span<const std::byte> arguments) {
  device::Command& command = Append();
  command.kernel = kernel;
  command.workgroups = workgroups;
  command.arguments.assign(arguments.begin(), arguments.end());
  Keep(kernel);
  return command;
}

void CommandList::Copy(const device::TextureCopy& copy) {
  Append() = {.workgroups = 1, .copy = copy};
}

void CommandList::Copy(const std::shared_ptr<device::Buffer>& from,
                       const std::shared_ptr<device::Buffer>& to, size_t bytes) {
  if (bytes == 0) return;
  ExpectWithin(*from, 0, bytes);
  if (!runtime_.has_kernels()) return to->Write(0, from->HostView().first(bytes));
  Reserve();
  Keep(from);
  Keep(to);
  constexpr size_t kMostAtOnce = size_t{1} << 30U;
  for (size_t at = 0; at < bytes; at += kMostAtOnce) {
    const auto count =
        static_cast<uint32_t>(std::min(kMostAtOnce, bytes - at) / device::kBufferAlignment);
    const SetWords copy{to->address() + at, from->address() + at, Action::kCopy, count};
    Dispatch(set_words_, CeilDiv(count, SetWords::kThreads), device::BytesOf(copy));
  }
}

void CommandList::Set(const SetWords& words, bool waits) {
  Reserve();
  Dispatch(set_words_, 1, device::BytesOf(words)).waits = waits;
}

void CommandList::Write(const std::shared_ptr<device::Buffer>& buffer,
                        std::span<const std::byte> bytes) {
  if (!runtime_.has_kernels()) return buffer->Write(0, bytes);
  ExpectWithin(*buffer, 0, bytes.size());
  Keep(buffer);
  for (size_t at = 0; at < bytes.size(); at += sizeof(SetWords::words)) {
    const size_t size = std::min(sizeof(SetWords::words), bytes.size() - at);
    SetWords piece{.target = buffer->address() + at,
                   .count = static_cast<uint32_t>(size / sizeof(uint32_t))};
    std::memcpy(piece.words.data(), &bytes[at], size);
    Set(piece, /*waits=*/at == 0);
  }
}

void CommandList::WriteParameters(const std::shared_ptr<device::Buffer>& buffer,
                                  const ReadBack::Parameters& words) {
  if (!runtime_.has_kernels()) return Write(buffer, device::BytesOf(words));
  Keep(buffer);
  Lease().slot().parameters = words;
  Set({.target = buffer->address(),
       .source = Lease().ring().address(),
       .action = Action::kFetch,
       .count = std::tuple_size_v<ReadBack::Parameters>});
}

void CommandList::Increment(const std::shared_ptr<device::Buffer>& word) {
  Keep(word);
  if (runtime_.has_kernels()) return Set({.target = word->address(), .action = Action::kIncrement});
  ++*reinterpret_cast<uint32_t*>(word->HostView().data());
}

uint64_t CommandList::FaultWord(size_t index) const {
  return fault_words_->address() + index * sizeof(uint32_t);
}

uint64_t CommandList::Watch(const void* owner,
                            const std::shared_ptr<const executable::FaultTable>& faults) {
  const size_t word = std::ranges::find(owners_, owner) - owners_.begin();
  if (word == owners_.size()) {
    Expect(word < std::tuple_size_v<ReadBack::FaultWords>, "a fault word for each graph of a run");
    Lease();
    owners_.push_back(owner);
    Keep(fault_words_);
    Set({.target = FaultWord(word), .count = 1, .words = {executable::kNoFault}});
  }
  // Each trip of a loop has the same ones.
  const bool is_watched = !run_.watches.empty() && run_.watches.back().word == word &&
                          run_.watches.back().faults == faults;
  if (!is_watched) run_.watches.push_back({word, faults});
  return FaultWord(word);
}

ReadBack::Lease& CommandList::Lease() {
  if (run_.lease) return *run_.lease;
  if (ring_ && ring_->IsFull() && !is_lent()) ring_.reset();
  Reserve();
  return run_.lease.emplace(is_lent() ? runtime_.TakeReadBack() : ring_);
}

void CommandList::SendAhead(const std::function<void()>& encode) {
  const size_t first = count_;
  encode();
  const std::span<const device::Command> commands =
      std::span(commands_).subspan(first, count_ - first);
  count_ = first;
  // The work is destroyed first, and waits for the device as it goes.
  struct Sent {
    std::vector<std::shared_ptr<const void>> kept;
    std::shared_ptr<device::Recording> recording;
    std::unique_ptr<device::Work> work;
  };
  const auto sent = std::make_shared<Sent>(Sent{run_.kept, RecordingOf(commands)});
  Keep(sent);
  sent->work = sent->recording ? sent->recording->Submit() : runtime_.device().Launch(commands);
}

void CommandList::Wait(std::vector<double>* seconds) {
  Expect(is_blocking(), "the host to wait only in a blocking run");
  Send(seconds);
}

void CommandList::Send(std::vector<double>* seconds) {
  if (run_.lease) {
    const ReadBack& ring = run_.lease->ring();
    Set({.target = ring.address(),
         .source = FaultWord(0),
         .action = Action::kPost,
         .count = static_cast<uint32_t>(owners_.size()),
         .words = {ring.size()}});
  }
  const std::span<const device::Command> commands = std::span(commands_).first(count_);
  if (is_lent()) {
    run_.work = runtime_.device().RecordInto(destination_.command_buffer, commands);
  } else if (destination_.kind != Kind::kNowhere) {
    SendToQueue(commands, seconds);
  }
  if (run_.work) {
    Run& run = *destination_.run;
    run.kept.swap(run_.kept);
    run.watches.swap(run_.watches);
    if (run_.lease) run.lease.emplace(std::move(*run_.lease));
    run.work = std::move(run_.work);
  }
  if (is_blocking()) run_.Check();
  Clear();
}

void CommandList::SendToQueue(std::span<const device::Command> commands,
                              std::vector<double>* seconds) {
  device::Device& device = runtime_.device();
  const bool is_empty = commands.empty() && is_blocking();
  const auto recording = is_empty || seconds != nullptr ? nullptr : RecordingOf(commands);
  Keep(recording);
  if (is_blocking()) ThrowIfCancelled();
  has_begun_ = !device.IsCaptured();  // The device refuses to run during a capture.
  if (is_empty) return;
  try {
    if (seconds != nullptr) {
      for (size_t i = 0; const double time : device.Time(commands)) {
        if (commands[i++].kernel != set_words_) seconds->push_back(time);
      }
    } else if (!is_blocking()) {
      run_.work = recording ? recording->Submit() : device.Launch(commands);
    } else if (recording) {
      recording->Run();
    } else {
      device.Launch(commands)->WaitFor(device::kForever);
    }
  } catch (...) {
    if (run_.lease) ring_->CatchUp();
    throw;
  }
  if (run_.lease) ring_->Advance();
}

std::shared_ptr<device::Recording> CommandList::RecordingOf(
    std::span<const device::Command> commands) {
  device::Device& device = runtime_.device();
  std::shared_ptr<device::Recording> recording =
      is_one_off_ ? nullptr : recordings_.Get(device, commands);
  if (!recording && !device.CanLaunch()) recording = device.Record(commands);
  return recording;
}

void CommandList::Clear() {
  count_ = 0;
  ++serial_;
  is_one_off_ = false;
  owners_.clear();
  run_.kept.clear();
  run_.watches.clear();
  run_.lease.reset();
}

}  // namespace radeonml::runtime
