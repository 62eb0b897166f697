// How the *_mma.k templates move their operands, on sm_75 and later. The CUDA device puts this and
// tensor_core_types.k after the prelude when a kernel uses matrix units.

// For a lambda that needs a constant argument.
template <bool kValue>
struct Constant { static constexpr bool value = kValue; };

// The compiler cannot move what is computed from the result out of its branch, where it would hold
// registers for long.
inline u32 pinned(u32 x) {
  asm volatile("" : "+r"(x));
  return x;
}

// Shared memory of the size that the launch has asked for, which may be more than 48 KiB.
inline u32x4* dynamic_shared() {
  extern __shared__ u32x4 dynamic_memory[];
  return dynamic_memory;
}

inline u32 shared_address(const void* pointer) { return u32(__cvta_generic_to_shared(pointer)); }

// Four matrices of eight rows, each row a vector of 16 bytes. Lane i names row i % 8 of matrix i / 8.
inline u32x4 load_matrices(const u32x4* row) {
  u32x4 m;
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(m.x), "=r"(m.y), "=r"(m.z), "=r"(m.w) : "r"(shared_address(row)) : "memory");
  return m;
}
// Only the first two of them.
inline u32x4 load_two_matrices(const u32x4* row) {
  u32x4 m(0, 0, 0, 0);
  asm volatile("ldmatrix.sync.aligned.m8n8.x2.shared.b16 {%0, %1}, [%2];"
               : "=r"(m.x), "=r"(m.y) : "r"(shared_address(row)) : "memory");
  return m;
}
inline u32x4 load_matrices_transposed(const u32x4* row) {
  u32x4 m;
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(m.x), "=r"(m.y), "=r"(m.z), "=r"(m.w) : "r"(shared_address(row)) : "memory");
  return m;
}

#if __CUDA_ARCH__ >= 800

#define HAS_ASYNC_COPY true

// Starts to copy 16 bytes to shared memory, or zeros if there is nothing at `source`. Only what will
// be read again is worth a place in the first-level cache.
template <bool kCached>
inline void copy_async(u32x4* slot, u64 source, bool is_there) {
  u32 bytes = is_there ? 16 : 0;
  if (kCached) {
    asm volatile("cp.async.ca.shared.global [%0], [%1], 16, %2;"
                 : : "r"(shared_address(slot)), "l"(source), "r"(bytes) : "memory");
  } else {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;"
                 : : "r"(shared_address(slot)), "l"(source), "r"(bytes) : "memory");
  }
}
// Makes a batch of the copies that this thread has started since the last.
inline void commit_copies() { asm volatile("cp.async.commit_group;" : : : "memory"); }
// Waits for all of this thread's batches but the newest few.
template <i32 kPending>
inline void await_copies() { asm volatile("cp.async.wait_group %0;" : : "n"(kPending) : "memory"); }

#else

#define HAS_ASYNC_COPY false
inline void commit_copies() {}
template <i32 kPending>
inline void await_copies() {}

#endif

// Where a vector lies in a tile with kVecs of them to a row. Shared memory serves eight vectors at
// once if their places differ modulo 8. That holds for eight vectors in the tile's order, as they are
// written, and for one vector of eight rows, as they are read.
template <u32 kVecs>
inline u32 swizzled(u32 row, u32 vec) {
  constexpr u32 kSpread = kVecs % 8 == 0 ? 8 : kVecs & (0 - kVecs);
  return row * kVecs + (vec ^ (row % 8 * kSpread / 8));
}

// A vector of an operand, as a template slot leaves it: computed, at an address, or else zeros.
template <typename Operand>
struct VectorOf {
  typename Operand::Value values[Operand::kCount] = {};
  bool is_computed = false;
  u64 source = 0;
  bool is_at_source = false;
  bool may_be_copied = false;  // The compiler knows this one.

  u32x4 computed() const {
    return u32x4(Operand::word(values, 0), Operand::word(values, 1), Operand::word(values, 2), Operand::word(values, 3));
  }
  u32x4 loaded() const {
    u32x4 bits = computed();
    if (is_at_source) bits = *(const u32x4*)__cvta_global_to_generic(source);
    return bits;
  }
};
template <typename Vector>
inline void copy_if(Vector& vec, bool condition, u64 address) {
  vec.source = condition || !vec.may_be_copied ? address : vec.source;
  vec.is_at_source |= condition;
  vec.may_be_copied = true;
}
template <typename Vector, typename... Values>
inline void set_vector(Vector& vec, Values... values) {
  i32 i = 0;
  ((vec.values[i++] = values), ...);
  vec.is_computed = true;
}

// A vector on its way to shared memory.
struct Transfer {
  u32x4 bits;
  bool is_held;

  template <bool kCached, typename Vector>
  void start(u32x4* slot, const Vector& vec) {
    bits = HAS_ASYNC_COPY ? vec.computed() : vec.loaded();
    is_held = vec.is_computed || !vec.may_be_copied || !HAS_ASYNC_COPY;
#if HAS_ASYNC_COPY
    if (!is_held) copy_async<kCached>(slot, vec.source, vec.is_at_source);
#endif
  }
  void finish(u32x4* slot) const {
    if (is_held) *slot = bits;
  }
};

template <bool kCached, typename Vector>
inline void send(u32x4* slot, const Vector& vec) {
  Transfer transfer;
  transfer.start<kCached>(slot, vec);
  transfer.finish(slot);
}

template <typename T>
inline void store_pair(Four<T>* row, i32 position, T a, T b) {
  struct alignas(8) Pair { T a, b; };
  ((Pair*)row)[position] = {a, b};
}
