// What CUDA C++ has built in, for a host compiler. NVRTC has already accepted the program, so these
// declarations may accept more than the real ones. What need not be inline is in support.cpp.
#pragma once

#include "link.h"
#include "ptx.h"

// NOLINTBEGIN(bugprone-reserved-identifier): CUDA chose these names.
// Inlined, a helper's operands stay in registers, and need no check.
#define __global__ __attribute__((flatten))
#define __device__
#define __forceinline__ inline
#define __launch_bounds__(...)
#define __shared__ static __attribute__((used))

#define threadIdx (::cuda_sim::program_link.thread)
#define blockIdx (::cuda_sim::program_link.block)
#define blockDim (::cuda_sim::program_link.block_size)
#define gridDim (::cuda_sim::program_link.grid_size)

#define CUDA_SIM_INLINE inline __attribute__((always_inline))

void __syncthreads(int line = __builtin_LINE());
void __syncwarp(unsigned members = ~0U);

namespace cuda_sim {
void ShuffleXor(unsigned members, void* value, unsigned size, unsigned mask);
}
template <typename T>
T __shfl_xor_sync(unsigned members, T value, int mask) {
  cuda_sim::ShuffleXor(members, &value, sizeof value, mask);
  return value;
}

inline bool __all_sync(unsigned members, bool predicate) {
  int all = predicate ? 1 : 0;
  for (int mask = 1; mask < 32; mask *= 2) all &= __shfl_xor_sync(members, all, mask);
  return all != 0;
}

// Threads take turns, and only at barriers and warp instructions.
template <typename T, typename Value>
T atomicMin(T* word, Value value) {
  const T old = *word;
  if (T(value) < old) *word = T(value);
  return old;
}

CUDA_SIM_INLINE void* __cvta_global_to_generic(cuda_sim::Address address) {
  return reinterpret_cast<void*>(address);
}
cuda_sim::Address __cvta_generic_to_shared(const void* pointer);

CUDA_SIM_INLINE unsigned __float_as_uint(float x) { return __builtin_bit_cast(unsigned, x); }
CUDA_SIM_INLINE float __uint_as_float(unsigned x) { return __builtin_bit_cast(float, x); }
CUDA_SIM_INLINE long long __double_as_longlong(double x) {
  return __builtin_bit_cast(long long, x);
}
CUDA_SIM_INLINE double __longlong_as_double(long long x) { return __builtin_bit_cast(double, x); }
CUDA_SIM_INLINE int __dp4a(int a, int b, int c) {
  unsigned sum = c;
  for (int at = 0; at < 32; at += 8) {
    sum += static_cast<signed char>(a >> at) * static_cast<signed char>(b >> at);
  }
  return static_cast<int>(sum);
}
// NOLINTEND(bugprone-reserved-identifier)

// Only functions whose result IEEE 754 fixes: the others would differ from a GPU's.
#define CUDA_SIM_UNARY(name, builtin)                                       \
  CUDA_SIM_INLINE float name(float x) { return __builtin_##builtin##f(x); } \
  CUDA_SIM_INLINE double name(double x) { return __builtin_##builtin(x); }
CUDA_SIM_UNARY(abs, fabs)
CUDA_SIM_UNARY(ceil, ceil)
CUDA_SIM_UNARY(fabs, fabs)
CUDA_SIM_UNARY(floor, floor)
CUDA_SIM_UNARY(rint, rint)
CUDA_SIM_UNARY(sqrt, sqrt)
CUDA_SIM_UNARY(trunc, trunc)
#undef CUDA_SIM_UNARY

CUDA_SIM_INLINE float fma(float a, float b, float c) { return __builtin_fmaf(a, b, c); }
CUDA_SIM_INLINE double fma(double a, double b, double c) { return __builtin_fma(a, b, c); }
CUDA_SIM_INLINE bool isnan(double x) { return __builtin_isnan(x); }
CUDA_SIM_INLINE bool isinf(double x) { return __builtin_isinf(x); }

template <typename T>
CUDA_SIM_INLINE T abs(T x) {
  return x < 0 ? -x : x;
}

// As in PTX, these ignore one NaN, and put -0 below +0.
float min(float a, float b);
float max(float a, float b);
double min(double a, double b);
double max(double a, double b);

template <typename A, typename B>
CUDA_SIM_INLINE auto min(A a, B b) {
  return a < b ? a : b;
}
template <typename A, typename B>
CUDA_SIM_INLINE auto max(A a, B b) {
  return a > b ? a : b;
}

namespace cuda_sim {

template <typename T>
struct Parameter {
  static CUDA_SIM_INLINE const T& At(void* bytes) { return *static_cast<T*>(bytes); }
};
template <typename T>
struct Parameter<T&> {
  static CUDA_SIM_INLINE T& At(void* bytes) { return **static_cast<T**>(bytes); }
};

/// A constructor, since only braces fix the order in which arguments are evaluated.
struct Call {
  template <typename Kernel, typename... Values>
  CUDA_SIM_INLINE explicit Call(Kernel kernel, Values&... values) {
    kernel(values...);
  }
};

template <typename... Types>
CUDA_SIM_INLINE void RunThread(void (*kernel)(Types...), [[maybe_unused]] void* const* parameters) {
  Call{kernel, Parameter<Types>::At(*parameters++)...};
}

}  // namespace cuda_sim
