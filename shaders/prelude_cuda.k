// The dialect that every kernel is written in, as CUDA C++. prelude_glsl.k says what each name means.
//
// It is compiled with -default-device, so that functions need no qualifier, and with --fmad=false,
// so that only fma fuses. Many kernels share one program: the device gives each a namespace, and
// defines KERNEL_NAME, KERNEL_PARAMETER, KERNEL_ARGUMENT and KERNEL_HAS_PARAMETER_BLOCK before it.
using f32 = float;
using f64 = double;
using i32 = int;
using u32 = unsigned;
using i64 = long long;
using u64 = unsigned long long;
using i16 = short;
using u16 = unsigned short;
using i8 = signed char;
using u8 = unsigned char;

struct f16 {
  u16 bits;
  f16() = default;
  explicit f16(f32 x) { asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(x)); }
  explicit operator f32() const {
    f32 x;
    asm("cvt.f32.f16 %0, %1;" : "=f"(x) : "h"(bits));
    return x;
  }
};

template <typename T>
struct alignas(sizeof(T) < 4 ? 4 * sizeof(T) : 16) Four {
  T x, y, z, w;
  Four() = default;
  Four(T a, T b, T c, T d) : x(a), y(b), z(c), w(d) {}
  // By value, so that a source in memory is read in one access.
  template <typename From>
  explicit Four(Four<From> v) : x(T(v.x)), y(T(v.y)), z(T(v.z)), w(T(v.w)) {}
};
using f32x4 = Four<f32>;
using f16x4 = Four<f16>;
using i32x4 = Four<i32>;
using u32x4 = Four<u32>;
using f64x4 = Four<f64>;
using i64x4 = Four<i64>;
using u64x4 = Four<u64>;
struct alignas(16) u64x2 {
  u64 x, y;
};

#define F64(literal) f64(literal)
#define F32(literal) f32(literal)

// Each access names its address as global. Left to infer that, the compiler may make it generic.
template <typename T>
struct Global {
  u64 address;
  template <typename Index>
  T& operator[](Index i) const { return ((T*)__cvta_global_to_generic(address))[i]; }
};
#define POINTER(T, name, bytes) \
  struct name { \
    Global<T> v; \
    name() = default; \
    explicit name(u64 address) : v{address} {} \
  };
#define address_of(pointer) (pointer).v.address

#define ARGUMENTS(members) struct Arguments { members };
// The two values of KERNEL_PARAMETER. A reference is passed as the address of a buffer. It must not be
// restrict-qualified: an earlier kernel may write it, and its loads could then move above the wait below.
#define ARGUMENTS_BY_VALUE const Arguments P
#define ARGUMENTS_IN_BUFFER const Arguments& P

// From sm_90, a kernel may be started while the one before it still runs, which hides the time that a
// start takes. It waits here for that one's results, and then lets the next be started.
inline void follow_earlier_kernels() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" : : : "memory");
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}

// The bounds are a workgroup's threads, and perhaps how many workgroups must fit on a multiprocessor.
// Unless it is told that one will do, the compiler spills to make room for a second.
#define BOUNDED_KERNEL(...) KERNEL_THAT(true, __VA_ARGS__)
// This kind calls `follow_earlier_kernels` itself, so that it can fetch weights before it waits.
#define EAGER_KERNEL(...) KERNEL_THAT(KERNEL_HAS_PARAMETER_BLOCK, __VA_ARGS__)
#define KERNEL_THAT(waits, ...) \
  __forceinline__ void body(KERNEL_PARAMETER); \
  extern "C" __global__ void __launch_bounds__(__VA_ARGS__) KERNEL_NAME(KERNEL_PARAMETER) { \
    if (waits) follow_earlier_kernels(); \
    body(KERNEL_ARGUMENT); \
  } \
  __forceinline__ void body(KERNEL_PARAMETER)
#define KERNEL(threads) BOUNDED_KERNEL(threads)
#define THREAD i32(threadIdx.x)
#define GROUP blockIdx.x
#define SHARED __shared__
#define UNROLL _Pragma("unroll")
#define NO_UNROLL _Pragma("unroll 1")
#define PRECISE
#define HAS_EXACT_DIVISION true
#define KEEPS_CONVERSIONS true
#define barrier __syncthreads
#define atomic_min(word, value) atomicMin(&(word), value)
#define round_even rint

template <typename T>
inline T min_or_nan(T a, T b) { return a >= b || isnan(b) ? b : a; }
template <typename T>
inline T max_or_nan(T a, T b) { return a <= b || isnan(b) ? b : a; }
#if __CUDA_ARCH__ >= 800
inline f32 min_or_nan(f32 a, f32 b) {
  f32 least;
  asm("min.NaN.f32 %0, %1, %2;" : "=f"(least) : "f"(a), "f"(b));
  return least;
}
inline f32 max_or_nan(f32 a, f32 b) {
  f32 most;
  asm("max.NaN.f32 %0, %1, %2;" : "=f"(most) : "f"(a), "f"(b));
  return most;
}
#endif

#define bits_of_f32 __float_as_uint
#define f32_of_bits __uint_as_float
#define bits_of_f64(x) u64(__double_as_longlong(x))
#define f64_of_bits(bits) __longlong_as_double(i64(bits))

inline u32 pack_f16(f32 low, f32 high) {
#if __CUDA_ARCH__ >= 800
  u32 pair;
  asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
  return pair;
#else
  return u32(f16(low).bits) | u32(f16(high).bits) << 16;
#endif
}
inline f32 low_f16(u32 pair) {
  f16 x;
  x.bits = u16(pair);
  return f32(x);
}
inline f32 high_f16(u32 pair) { return low_f16(pair >> 16); }

inline f32 fast_exp2(f32 x) {
  asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
}

#define dot_bytes __dp4a

#define SUBGROUP_SIZE 32
#define SUBGROUP i32(threadIdx.x / 32)
#define LANE i32(threadIdx.x % 32)
#define shuffle_xor(value, mask) __shfl_xor_sync(0xffffffffu, value, mask)
