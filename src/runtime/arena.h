#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "runtime/command_list.h"
#include "runtime/program.h"

namespace radeonml::runtime {

/// A place in a buffer.
struct Binding {
  std::shared_ptr<device::Buffer> buffer;
  size_t offset = 0;

  uint64_t address() const { return buffer->address() + offset; }
};

/// The caller's side of a run.
struct Bindings {
  std::vector<Binding> inputs;
  std::vector<Binding> outputs;
};

/// A buffer of at least `bytes`, in place of one that is too small. It has some slack, so that what
/// grows a little at a time, in a loop or with a viewport, moves only now and then.
std::shared_ptr<device::Buffer> Outgrown(device::Device& device, const device::Buffer& old,
                                         size_t bytes);

/// The memory that the programs of one model share: scratch, constants and carried tensors. One
/// thread at a time may use it.
class Arena {
 public:
  explicit Arena(Runtime& runtime) : runtime_(runtime), constants_(runtime.device()) {}

  /// Loads a program's kernels, and uploads the constants that are missing.
  void Load(Program& program, const ConstantSource& source);
  /// Allocates what the program lacks at its current sizes. A stack that has to move keeps its rows
  /// if there is a list to copy them in.
  void Reserve(Program& program, CommandList* list);

  /// Adds the dispatches from `first` up to `end`, or else all of them.
  void Encode(const std::shared_ptr<Program>& program, const Bindings& bindings, CommandList& list,
              size_t first = 0, size_t end = SIZE_MAX);
  /// Goes before the first program of each run that reads the run's number. The device keeps the
  /// count, because the application may execute recorded commands many times.
  void CountRun(CommandList& list) { list.Increment(run_number_); }
  /// For the host to read or write. The fault word is not the arena's.
  Binding Locate(const Program& program, const Bindings& bindings,
                 const executable::Address& address) const;

  /// Has pairs of carried tensors change places, until the end of the run.
  void Swap(std::span<const std::pair<size_t, size_t>> pairs);
  /// Puts them all back, so that the next run has the same commands.
  void EndRun() noexcept;

  /// Frees the scratch memory and the carried tensors, which otherwise only grow.
  void Shrink();
  const Constants& constants() const { return constants_; }

 private:
  std::shared_ptr<device::Buffer>& Carried(size_t slot);
  /// Returns whether the buffer is a new one.
  bool Grow(std::shared_ptr<device::Buffer>& buffer, size_t bytes) const;
  /// Adds those that are, or those that are not, left out while the sizes stay.
  void EncodeSome(const Program& program, const Bindings& bindings, CommandList& list, size_t first,
                  size_t end, bool are_per_size, uint64_t fault_word);

  Runtime& runtime_;
  Constants constants_;
  Buffers carried_;
  std::vector<size_t> slots_;  ///< For each carried tensor, its position in `carried_`.
  Buffers scratch_;
  std::shared_ptr<device::Buffer> run_number_;
  // These are kept for their capacity.
  std::vector<std::byte> arguments_;
  std::vector<std::byte> spilled_;
};

}  // namespace radeonml::runtime
