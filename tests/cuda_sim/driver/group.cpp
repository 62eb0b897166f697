#include "driver/group.h"

#include <fmt/format.h>

#include <span>

#include "common/files.h"

namespace cuda_sim {
namespace {

/// A kernel's calls carry no context. The driver's lock guards this.
Group* running = nullptr;

Dim3 Unflatten(uint64_t number, Dim3 size) {
  return {static_cast<unsigned>(number % size.x), static_cast<unsigned>(number / size.x % size.y),
          static_cast<unsigned>(number / size.x / size.y)};
}

bool AreSame(const WarpInstruction& a, const WarpInstruction& b) {
  return a.kind == b.kind && a.members == b.members && a.count == b.count;
}

}  // namespace

Group::Group(Link& link, Entry entry, void* const* parameters, Reach& reach, Stacks& stacks)
    : link_(link),
      entry_(entry),
      parameters_(parameters),
      reach_(reach),
      stacks_(stacks),
      traps_([](int signal) {
        if (signal == SIGFPE) running->Fault(CUDA_ERROR_LAUNCH_FAILED, "an undefined division");
        running->Fault(CUDA_ERROR_ILLEGAL_ADDRESS, "a stack overflow, or a fault of the processor");
      }),
      forbids_bank_conflicts_(Setting("CUDA_SIM_BANK_CONFLICTS") == "error"),
      thread_count_(size_t{link.block_size.x} * link.block_size.y * link.block_size.z) {
  threads_.resize((thread_count_ + kWarpSize - 1) / kWarpSize * kWarpSize);
  for (size_t i = 0; i < threads_.size(); i++) {
    threads_[i] = {Unflatten(i, link.block_size), State::kExited};
  }
  link.recent = {};
  link.services = {
      .find = [](auto... access) { return running->Find(access...); },
      .misaligned =
          [](Address at) {
            running->Fault(CUDA_ERROR_MISALIGNED_ADDRESS, "a misaligned access", at);
          },
      .barrier = [](int line) { running->Barrier(line); },
      .join_warp = [](WarpInstruction& instruction) { running->JoinWarp(instruction); },
      .copy_async = [](auto... copy) { running->CopyAsync(copy...); },
      .commit_copies = [] { running->current_->batches++; },
      .await_copies = [](unsigned pending) { running->AwaitCopies(pending); }};
  running = this;
}

Group::~Group() { running = nullptr; }

void Group::Run(uint64_t number) {
  link_.block = Unflatten(number, link_.grid_size);
  reach_.PoisonShared();
  for (Thread& thread : std::span(threads_).first(thread_count_)) {
    thread.state = State::kNew;
    thread.copies.clear();
  }
  is_reversed_ = number % 2 == 1;
  warps_visited_ = stacks_used_ = 0;
  lanes_visited_ = kWarpSize;
  Resume(*Next(), caller_);
  if (fault_.code == CUDA_SUCCESS) return;
  throw Failure(
      fault_.code,
      fmt::format("thread {} of group {}: {}{}", current_ - threads_.data(), number, fault_.what,
                  fault_.address ? fmt::format(", at {:#x}", *fault_.address) : ""));
}

void Group::RunThreads() {
  for (;;) {
    entry_(parameters_);
    current_->state = State::kExited;
    Thread* next = Next();
    Fiber ended = nullptr;
    if (next == nullptr) {
      cuda_sim_switch(&ended, caller_);
    } else if (next->state == State::kNew) {
      Enter(*next);
    } else {
      Resume(*next, ended);
    }
  }
}

/// The thread whose turn it is, or null once all have exited.
Group::Thread* Group::Next() {
  for (;;) {
    while (lanes_visited_ < kWarpSize) {
      Thread& thread = warp_[is_reversed_ ? kWarpSize - 1 - lanes_visited_ : lanes_visited_];
      lanes_visited_++;
      if (thread.state == State::kNew || thread.state == State::kReady) return &thread;
    }
    lanes_visited_ = 0;
    if (lanes_waiting_ > 0) {
      ReleaseWarp();
      continue;
    }
    const size_t warps = threads_.size() / kWarpSize;
    if (warps_visited_ == warps && !ReleaseBarrier()) return nullptr;
    warp_ = &threads_[(is_reversed_ ? warps - 1 - warps_visited_ : warps_visited_) * kWarpSize];
    warps_visited_++;
  }
}

void Group::Enter(Thread& thread) {
  current_ = &thread;
  link_.thread = thread.index;
}

void Group::Resume(Thread& thread, Fiber& from) {
  if (thread.state == State::kNew) {
    thread.fiber = stacks_.Start(stacks_used_++, [] { running->RunThreads(); });
  }
  Enter(thread);
  cuda_sim_switch(&from, thread.fiber);
}

void Group::Wait(State state) {
  Thread& self = *current_;
  self.state = state;
  if (Thread* next = Next(); next != &self) Resume(*next, self.fiber);
}

// As on sm_70 and later, a barrier does not wait for threads that have exited.
void Group::Barrier(int line) {
  if (barrier_line_.value_or(line) != line) {
    Fault(CUDA_ERROR_LAUNCH_FAILED, "threads wait at different barriers");
  }
  barrier_line_ = line;
  Wait(State::kAtBarrier);
}

bool Group::ReleaseBarrier() {
  if (!barrier_line_) return false;
  for (Thread& thread : threads_) {
    if (thread.state == State::kAtBarrier) thread.state = State::kReady;
  }
  barrier_line_.reset();
  warps_visited_ = 0;
  return true;
}

void Group::JoinWarp(WarpInstruction& instruction) {
  if ((instruction.members >> (current_ - warp_) & 1U) == 0) {
    Fault(CUDA_ERROR_ILLEGAL_INSTRUCTION, "a lane is not in its own mask");
  }
  current_->instruction = &instruction;
  lanes_waiting_++;
  Wait(State::kInWarpInstruction);
}

void Group::ReleaseWarp() {
  for (const Thread& thread : std::span(warp_, kWarpSize)) {
    if (thread.state == State::kInWarpInstruction && TryRelease(*thread.instruction)) return;
  }
  Fault(CUDA_ERROR_ILLEGAL_INSTRUCTION, "not all lanes reach a warp instruction");
}

bool Group::TryRelease(const WarpInstruction& instruction) {
  // The matrix instructions are undefined if a lane has exited. The others do not wait for it.
  const bool needs_all =
      instruction.kind != WarpInstruction::kSync && instruction.kind != WarpInstruction::kShuffle;
  Lanes lanes{};
  for (unsigned lane = 0; lane < kWarpSize; lane++) {
    const Thread& thread = warp_[lane];
    if ((instruction.members >> lane & 1U) == 0) continue;
    if (thread.state == State::kExited && !needs_all) continue;
    if (thread.state != State::kInWarpInstruction) return false;
    if (!AreSame(*thread.instruction, instruction)) return false;
    lanes[lane] = thread.instruction;
  }
  Execute(instruction, lanes);
  for (unsigned lane = 0; lane < kWarpSize; lane++) {
    if (lanes[lane] == nullptr) continue;
    warp_[lane].state = State::kReady;
    lanes_waiting_--;
  }
  return true;
}

void Group::Fault(CUresult code, const char* what, std::optional<Address> address) {
  fault_ = {code, what, address};
  Fiber dropped = nullptr;
  cuda_sim_switch(&dropped, caller_);
  __builtin_unreachable();
}

}  // namespace cuda_sim
