// Linked into every program: the functions of shim.h, and those that GCC's instrumentation calls.
#include "shim.h"

using cuda_sim::Address;
using cuda_sim::program_link;
using cuda_sim::WarpInstruction;

namespace {

template <bool kIsStore>
CUDA_SIM_INLINE void CheckAccess(Address address, Address size, const void* site) {
  cuda_sim::RecentRanges& recent = program_link.recent;
  const Address slot = reinterpret_cast<Address>(site) / 4 % cuda_sim::RecentRanges::kSites;
  cuda_sim::Range& range = kIsStore ? recent.stores[slot] : recent.loads[slot];
  if (__builtin_expect(!range.Holds(address, size), false)) {
    range = program_link.services.find(address, size, kIsStore);
  }
}

template <typename T>
T Least(T a, T b) {
  return a < b || isnan(b) || (a == b && __builtin_signbit(a)) ? a : b;
}

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier): GCC, the linker and CUDA chose these names.
extern "C" {

extern char __ehdr_start[], __bss_start[];

__attribute__((visibility("default"))) cuda_sim::Link* cuda_sim_link() {
  program_link.constants = {reinterpret_cast<Address>(__ehdr_start),
                            reinterpret_cast<Address>(__bss_start)};
  alignas(128) static char dynamic_shared[cuda_sim::kMostDynamicBytes];
  program_link.dynamic_shared = reinterpret_cast<Address>(dynamic_shared);
  return &program_link;
}

#define CUDA_SIM_CHECKS(suffix, size, ...)                                          \
  void __asan_load##suffix##_noabort(Address address __VA_OPT__(, ) __VA_ARGS__) {  \
    CheckAccess<false>(address, size, __builtin_return_address(0));                 \
  }                                                                                 \
  void __asan_store##suffix##_noabort(Address address __VA_OPT__(, ) __VA_ARGS__) { \
    CheckAccess<true>(address, size, __builtin_return_address(0));                  \
  }
CUDA_SIM_CHECKS(1, 1)
CUDA_SIM_CHECKS(2, 2)
CUDA_SIM_CHECKS(4, 4)
CUDA_SIM_CHECKS(8, 8)
CUDA_SIM_CHECKS(16, 16)
CUDA_SIM_CHECKS(N, size, Address size)

void __asan_register_globals(const cuda_sim::Variable* variables, Address count) {
  program_link.variables = variables;
  program_link.variable_count = count;
}
void __asan_unregister_globals(const cuda_sim::Variable*, Address) {}
void __asan_handle_no_return() {}
void __asan_before_dynamic_init(const char*) {}
void __asan_after_dynamic_init() {}

void __ubsan_handle_type_mismatch_v1_abort(const void*, Address address) {
  program_link.services.misaligned(address);
}
}

void __syncthreads(int line) { program_link.services.barrier(line); }

void __syncwarp(unsigned members) {
  WarpInstruction sync{WarpInstruction::kSync, members};
  program_link.services.join_warp(sync);
}

Address __cvta_generic_to_shared(const void* pointer) {
  return reinterpret_cast<Address>(pointer) - program_link.constants.begin;
}
// NOLINTEND(bugprone-reserved-identifier)

void cuda_sim::ShuffleXor(unsigned members, void* value, unsigned size, unsigned mask) {
  const unsigned thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  WarpInstruction shuffle{WarpInstruction::kShuffle, members, 0, (thread ^ mask) % 32};
  __builtin_memcpy(shuffle.b, value, size);
  program_link.services.join_warp(shuffle);
  __builtin_memcpy(value, shuffle.loaded, size);
}

float min(float a, float b) { return Least(a, b); }
float max(float a, float b) { return -Least(-a, -b); }
double min(double a, double b) { return Least(a, b); }
double max(double a, double b) { return -Least(-a, -b); }
