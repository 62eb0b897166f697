#include "driver/fiber.h"

#include <pthread.h>

#include <algorithm>
#include <array>

// Keeps the registers that the x86-64 System V ABI has a callee keep.
asm(R"(
  .pushsection .text
  .globl cuda_sim_switch
  .hidden cuda_sim_switch
  .type cuda_sim_switch, @function
cuda_sim_switch:
  push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15
  mov %rsp, (%rdi)
  mov %rsi, %rsp
  pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp
  ret
  .size cuda_sim_switch, . - cuda_sim_switch
  .popsection
)");

namespace cuda_sim {
namespace {

constexpr size_t kSavedRegisters = 6;
constexpr size_t kGuardBytes = size_t{64} << 10U;
constexpr std::array kSignals = {SIGSEGV, SIGBUS, SIGFPE, SIGILL};

// A signal handler is given no context.
struct {
  void (*handler)(int);
  pthread_t thread;
  std::array<struct sigaction, kSignals.size()> old_actions;
  std::array<char, size_t{128} << 10U> stack;
} trapping;

void RestoreActions() {
  for (size_t i = 0; i < kSignals.size(); i++) {
    sigaction(kSignals[i], &trapping.old_actions[i], nullptr);
  }
}

void OnSignal(int signal) {
  if (pthread_equal(pthread_self(), trapping.thread) != 0) trapping.handler(signal);
  RestoreActions();  // The fault is the application's own. It repeats, and goes where it would
                     // have.
}

}  // namespace

Fiber Stacks::Start(size_t index, void (*start)()) {
  const Address base = space_.range().begin;
  for (; opened_ <= index; opened_++) {
    Mapping::Open({base + opened_ * kStride + kGuardBytes, base + (opened_ + 1) * kStride});
  }
  // The registers, where the switch returns to, and the return address that `start` never uses.
  auto* frame = static_cast<Address*>(Pointer(base + (index + 1) * kStride)) - kSavedRegisters - 2;
  std::fill_n(frame, kSavedRegisters + 2, 0);
  frame[kSavedRegisters] = reinterpret_cast<Address>(start);
  return frame;
}

Traps::Traps(void (*handler)(int signal)) {
  trapping.handler = handler;
  trapping.thread = pthread_self();
  const stack_t stack{trapping.stack.data(), 0, trapping.stack.size()};
  sigaltstack(&stack, &old_stack_);
  struct sigaction action{};
  action.sa_handler = OnSignal;
  action.sa_flags = SA_ONSTACK | SA_NODEFER;  // The handler does not return, to unblock its signal.
  for (size_t i = 0; i < kSignals.size(); i++) {
    sigaction(kSignals[i], &action, &trapping.old_actions[i]);
  }
}

Traps::~Traps() {
  RestoreActions();
  sigaltstack(&old_stack_, nullptr);
}

}  // namespace cuda_sim
