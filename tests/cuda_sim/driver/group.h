#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "driver/failure.h"
#include "driver/fiber.h"
#include "driver/matrix.h"
#include "driver/reach.h"
#include "program/link.h"

namespace cuda_sim {

/// Runs the groups (CUDA's blocks) of a launch, one at a time. There is one of these at a time.
///
/// The order is the one that best shows a missing barrier. A thread runs until it must wait, and a
/// warp goes as far as it can before the next starts. Odd groups run their threads last to first.
/// A thread that never waits needs no fiber: the next runs on the same stack.
class Group {
 public:
  /// `link` has the launch's sizes.
  Group(Link& link, Entry entry, void* const* parameters, Reach& reach, Stacks& stacks);
  Group(const Group&) = delete;
  Group& operator=(const Group&) = delete;
  ~Group();

  /// Throws if a thread faults.
  void Run(uint64_t number);

  /// Of all the groups that have run.
  struct Counts {
    uint64_t matrix_flop = 0;
    uint64_t copied_bytes = 0;  ///< By cp.async.
  };
  const Counts& counts() const { return counts_; }

 private:
  enum class State : uint8_t { kNew, kReady, kInWarpInstruction, kAtBarrier, kExited };

  struct AsyncCopy {
    Address target;
    unsigned size, batch;
    std::array<char, 16> bytes;
  };

  struct Thread {
    Dim3 index;
    State state;
    Fiber fiber;
    WarpInstruction* instruction;
    unsigned batches;  ///< Of copies, committed so far.
    std::vector<AsyncCopy> copies;
  };

  // Scheduling: group.cpp.
  [[noreturn]] void RunThreads();
  Thread* Next();
  void Enter(Thread& thread);
  void Resume(Thread& thread, Fiber& from);
  void Wait(State state);
  void Barrier(int line);
  bool ReleaseBarrier();
  void JoinWarp(WarpInstruction& instruction);
  void ReleaseWarp();
  bool TryRelease(const WarpInstruction& instruction);
  /// Ends the launch. The fibers are dropped, so no frame on them may own anything.
  [[noreturn]] void Fault(CUresult code, const char* what, std::optional<Address> address = {});

  // What instructions do: instructions.cpp.
  Range Find(Address address, size_t size, bool is_store);
  Address Shared(unsigned offset, unsigned size);
  void Execute(const WarpInstruction& instruction, const Lanes& lanes);
  void LoadMatrices(const Lanes& lanes);
  void CopyAsync(unsigned target, Address source, unsigned size, unsigned source_size);
  void AwaitCopies(unsigned pending_batches);

  Counts counts_;
  Link& link_;
  Entry entry_;
  void* const* parameters_;
  Reach& reach_;
  Stacks& stacks_;
  Traps traps_;
  bool forbids_bank_conflicts_;

  std::vector<Thread> threads_;  ///< Whole warps: the lanes that fill the last count as exited.
  size_t thread_count_;
  Thread* current_ = nullptr;
  Thread* warp_ = nullptr;
  bool is_reversed_ = false;
  size_t warps_visited_ = 0;
  unsigned lanes_visited_ = 0;
  unsigned lanes_waiting_ = 0;
  std::optional<int> barrier_line_;
  size_t stacks_used_ = 0;
  Fiber caller_ = nullptr;

  struct {
    CUresult code = CUDA_SUCCESS;
    const char* what = nullptr;
    std::optional<Address> address;
  } fault_;
};

}  // namespace cuda_sim
