// The one way to run anything on a device.
//
//   list.Execute(destination, [&] { arena.Encode(program, bindings, list); });
//
// A model or a filter encodes all its commands for every run. That is cheap: it only patches
// addresses into arguments. A list that equals an earlier one replays its recording.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "runtime/recording_cache.h"
#include "runtime/run.h"
#include "runtime/runtime.h"
#include "runtime/set_words.h"

namespace radeonml::runtime {

/// Where a command list goes.
struct Destination {
  enum class Kind : uint8_t {
    kBlocking,     ///< To the device's queue, and the caller waits. The host may take part.
    kQueue,        ///< To the device's queue.
    kApplication,  ///< Into its Vulkan command buffer, or into the CUDA graph that it captures.
    kNowhere,      ///< Encoding it only prepares for a run that will compile and allocate nothing.
  };

  Kind kind = Kind::kBlocking;
  Run* run = nullptr;  ///< Takes over the work, for `kQueue` and `kApplication`.
  void* command_buffer = nullptr;
};

/// Even small writes and reads are commands, so that nothing waits for the host and the same
/// commands can run many times. One thread at a time may use it.
class CommandList {
 public:
  explicit CommandList(Runtime& runtime) : runtime_(runtime) {}

  /// Has `encode` add commands, and sends them. A blocking list then throws their first fault.
  template <typename Encode>
  void Execute(const Destination& destination, const Encode& encode) {
    destination_ = destination;
    has_begun_ = false;
    if (goes_to_queue()) recordings_.StartRun();
    try {
      encode();
      Send(nullptr);
    } catch (...) {
      Clear();
      throw;
    }
  }
  /// Whether the last `Execute` got as far as computing, and was not refused before that.
  bool has_begun() const { return has_begun_; }
  /// Compiles and allocates what `Write`, `Set` and `Watch` need.
  void Reserve();
  /// The memory that it allocates.
  size_t ReservedBytes() const;

  // The rest is for `encode`.

  bool is_blocking() const { return destination_.kind == Destination::Kind::kBlocking; }
  bool is_lent() const { return destination_.kind == Destination::Kind::kApplication; }
  bool only_prepares() const { return destination_.kind == Destination::Kind::kNowhere; }
  bool goes_to_queue() const {
    return is_blocking() || destination_.kind == Destination::Kind::kQueue;
  }
  /// Of the commands that have not been sent yet.
  size_t size() const { return count_; }
  /// Changes whenever those are sent or dropped.
  uint64_t serial() const { return serial_; }
  /// Runs what a blocking list has so far, so that the host can take its turn. With `seconds` the
  /// kernels run one at a time, and the time of each is appended.
  void Wait(std::vector<double>* seconds = nullptr);

  /// The command stays valid until the next is added.
  device::Command& Dispatch(const std::shared_ptr<device::Kernel>& kernel, uint32_t workgroups,
                            std::span<const std::byte> arguments);
  void Copy(const device::TextureCopy& copy);
  /// Copies the first bytes of a buffer, a multiple of 16, to another.
  void Copy(const std::shared_ptr<device::Buffer>& from, const std::shared_ptr<device::Buffer>& to,
            size_t bytes);
  /// Holds something that the commands use until they have finished.
  void Keep(std::shared_ptr<const void> used) { run_.kept.push_back(std::move(used)); }
  /// Has no recording of these commands kept, since they are a part of a long loop.
  void ExpectNoReplay() { is_one_off_ = true; }
  /// Puts what `encode` adds in the queue at once, before the rest of the list. It must watch no
  /// fault word.
  void SendAhead(const std::function<void()>& encode);

  /// Writes whole words to the start of a buffer. They are part of the commands.
  void Write(const std::shared_ptr<device::Buffer>& buffer, std::span<const std::byte> bytes);
  /// The same for words that change from run to run, which would defeat the cache. Once in a list.
  void WriteParameters(const std::shared_ptr<device::Buffer>& buffer,
                       const ReadBack::Parameters& words);
  void Increment(const std::shared_ptr<device::Buffer>& word);
  void Set(const SetWords& words, bool waits = true);

  /// Gives the address of `owner`'s fault word, which is clear at its first use in the list. The
  /// run fails if the word ends up with one of these faults.
  uint64_t Watch(const void* owner, const std::shared_ptr<const executable::FaultTable>& faults);
  /// The addresses that `Watch` has given, in order.
  size_t watched_count() const { return owners_.size(); }
  uint64_t FaultWord(size_t index) const;

 private:
  device::Command& Append();
  ReadBack::Lease& Lease();
  void Send(std::vector<double>* seconds);
  void SendToQueue(std::span<const device::Command> commands, std::vector<double>* seconds);
  /// Null where the device is to launch the commands without one.
  std::shared_ptr<device::Recording> RecordingOf(std::span<const device::Command> commands);
  void Clear();

  Runtime& runtime_;
  std::shared_ptr<device::Kernel> set_words_;
  std::shared_ptr<device::Buffer> fault_words_;
  std::shared_ptr<ReadBack> ring_;
  RecordingCache recordings_;

  Destination destination_;
  bool has_begun_ = false;
  /// Only the first `count_` are in use. The rest keep their memory for the next run.
  std::vector<device::Command> commands_;
  size_t count_ = 0;
  uint64_t serial_ = 0;
  bool is_one_off_ = false;
  std::vector<const void*> owners_;
  Run run_;
};

}  // namespace radeonml::runtime
