// The types that tensor cores multiply. Fragments are laid out as in the PTX manual, which in bytes is
// the same for all: `multiply` adds to 16 x 8 accumulators the product of 16 rows and 8 columns of two
// vectors each. A vector has `kCount` values, and `word` gives a quarter of it.

// A lane's four accumulators of a unit. In float16, they are two pairs.
template <typename T, bool kIsFloat16>
struct Accumulators : Four<T> {};
template <>
struct Accumulators<f32, true> { u32 upper, lower; };

template <typename T>
inline T element_of(const Four<T>& acc, i32 i) { return i == 0 ? acc.x : i == 1 ? acc.y : i == 2 ? acc.z : acc.w; }
inline f32 element_of(const Accumulators<f32, true>& acc, i32 i) {
  u32 pair = i < 2 ? acc.upper : acc.lower;
  return i % 2 == 0 ? low_f16(pair) : high_f16(pair);
}

template <typename T, i32 kValues>
struct OperandOf {
  using Value = T;
  static constexpr i32 kCount = kValues;
  // What a fragment needs between its load and its use.
  static u32x4 rounded(u32x4 fragment) { return fragment; }
};

struct Float16 : OperandOf<f32, 8> {
  static u32 word(const f32* values, i32 i) { return pack_f16(values[2 * i], values[2 * i + 1]); }
#if __CUDA_ARCH__ >= 800
  static void multiply(f32x4& acc, u32x4 a, u32 b0, u32 b1) {
    asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
                 "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                 : "+f"(acc.x), "+f"(acc.y), "+f"(acc.z), "+f"(acc.w)
                 : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b0), "r"(b1));
  }
  static void multiply(Accumulators<f32, true>& acc, u32x4 a, u32 b0, u32 b1) {
    asm volatile("mma.sync.aligned.m16n8k16.row.col.f16.f16.f16.f16 {%0, %1}, {%2, %3, %4, %5}, {%6, %7}, {%0, %1};"
                 : "+r"(acc.upper), "+r"(acc.lower)
                 : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b0), "r"(b1));
  }
#else
  static void multiply_8_deep(f32x4& acc, u32 a0, u32 a1, u32 b) {
    asm volatile("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 "
                 "{%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
                 : "+f"(acc.x), "+f"(acc.y), "+f"(acc.z), "+f"(acc.w) : "r"(a0), "r"(a1), "r"(b));
  }
  static void multiply_8_deep(Accumulators<f32, true>& acc, u32 a0, u32 a1, u32 b) {
    asm volatile("mma.sync.aligned.m16n8k8.row.col.f16.f16.f16.f16 {%0, %1}, {%2, %3}, {%4}, {%0, %1};"
                 : "+r"(acc.upper), "+r"(acc.lower) : "r"(a0), "r"(a1), "r"(b));
  }
  template <typename Unit>
  static void multiply(Unit& acc, u32x4 a, u32 b0, u32 b1) {
    multiply_8_deep(acc, a.x, a.y, b0);
    multiply_8_deep(acc, a.z, a.w, b1);
  }
#endif
};

#if __CUDA_ARCH__ >= 800

struct BFloat16 : OperandOf<f32, 8> {
  static u32 word(const f32* values, i32 i) {
    u32 pair;
    asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(values[2 * i + 1]), "f"(values[2 * i]));
    return pair;
  }
  static void multiply(f32x4& acc, u32x4 a, u32 b0, u32 b1) {
    asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 "
                 "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                 : "+f"(acc.x), "+f"(acc.y), "+f"(acc.z), "+f"(acc.w)
                 : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b0), "r"(b1));
  }
};

struct TensorFloat32 : OperandOf<f32, 4> {
  static u32 word(const f32* values, i32 i) { return bits_of_f32(values[i]); }
  // The instruction ignores the last 13 bits, so adding half of their range rounds to nearest. A NaN
  // must not carry into its sign.
  static u32 rounded(u32 bits) { return isnan(f32_of_bits(bits)) ? bits : bits + 0x1000u; }
  static u32x4 rounded(u32x4 v) { return u32x4(rounded(v.x), rounded(v.y), rounded(v.z), rounded(v.w)); }
  static void multiply(f32x4& acc, u32x4 a, u32 b0, u32 b1) {
    asm volatile("mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 "
                 "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                 : "+f"(acc.x), "+f"(acc.y), "+f"(acc.z), "+f"(acc.w)
                 : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b0), "r"(b1));
  }
};

// Each value is four int8.
struct Bytes : OperandOf<i32, 4> {
  static u32 word(const i32* values, i32 i) { return u32(values[i]); }
  static void multiply(i32x4& acc, u32x4 a, u32 b0, u32 b1) {
    asm volatile("mma.sync.aligned.m16n8k32.row.col.s32.s8.s8.s32 "
                 "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                 : "+r"(acc.x), "+r"(acc.y), "+r"(acc.z), "+r"(acc.w)
                 : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b0), "r"(b1));
  }
};

#endif
