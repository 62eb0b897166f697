// A small GEMM on NVIDIA's tensor cores, a part of K to a warp. It is CUDA C++ alone.
//
// No two warps share an operand, so these go straight to registers, with no barrier. The order of K
// does not matter if both operands agree on it: a lane takes one whole vector of each of its rows and
// columns, and gives half of it to each of two instructions.
#include "split_k_sizes.k"
#include "mma_operands.k"
#define K_VECS 4
#define LEFT_LOADS (TILE_M / 8)
#define ACROSS (TILE_N / 8)
#define FETCHED_ROW(i) (LANE / K_VECS + 8 * i)

// With an odd number of units to a row, four rows of a unit cover all the banks.
SHARED ${T}x4 partial_acc[SPLIT_K][TILE_M][${acc_stride}];
#define PARTIAL_ACC(split, row, n_vec4) partial_acc[split][row][n_vec4]

EAGER_KERNEL(THREADS, 1) {
  #include "gemm_place.k"
  #include "gemm_fetched_rows.k"

  ${T}x4 acc[TILE_M / 16][ACROSS] = {};
  NO_UNROLL for (idx first = SUBGROUP * K_VECS; first < ${k} / VECTOR; first += PREFETCH * SPLIT_K * K_VECS) {
    u32x4 b[PREFETCH][ACROSS];
    Vector lefts[PREFETCH][LEFT_LOADS];
    UNROLL for (i32 pass = 0; pass < PREFETCH; pass++) {
      idx k_vec = first + pass * SPLIT_K * K_VECS + LANE % K_VECS;
      bool is_inside = k_vec < ${k} / VECTOR;
      UNROLL for (i32 x = 0; x < ACROSS; x++) {
        i32 column = x * 8 + LANE / K_VECS;
        Vector right;
        ${load_right}
        b[pass][x] = right.loaded();
      }
    }
    follow_earlier_kernels();  // The weights are on their way.
    UNROLL for (i32 pass = 0; pass < PREFETCH; pass++) {
      idx k_vec = first + pass * SPLIT_K * K_VECS + LANE % K_VECS;
      bool is_inside = k_vec < ${k} / VECTOR;
      UNROLL for (i32 i = 0; i < LEFT_LOADS; i++) {
        const Row& at = fetched_rows[i];
        Vector& left = lefts[pass][i];
        ${load_left}
      }
    }
    u32x4 a[PREFETCH][LEFT_LOADS];
    UNROLL for (i32 i = 0; i < PREFETCH * LEFT_LOADS; i++) {
      a[i / LEFT_LOADS][i % LEFT_LOADS] = Operand::rounded(lefts[i / LEFT_LOADS][i % LEFT_LOADS].loaded());
    }
    UNROLL for (i32 i = 0; i < PREFETCH * ACROSS; i++) b[i / ACROSS][i % ACROSS] = Operand::rounded(b[i / ACROSS][i % ACROSS]);
    UNROLL for (i32 i = 0; i < PREFETCH * TILE_M / 16; i++) {
      i32 pass = i / (TILE_M / 16), y = i % (TILE_M / 16);
      const u32x4 &upper = a[pass][2 * y], &lower = a[pass][2 * y + 1];
      UNROLL for (i32 x = 0; x < ACROSS; x++) {
        Operand::multiply(acc[y][x], u32x4(upper.x, lower.x, upper.y, lower.y), b[pass][x].x, b[pass][x].y);
        Operand::multiply(acc[y][x], u32x4(upper.z, lower.z, upper.w, lower.w), b[pass][x].z, b[pass][x].w);
      }
    }
  }

  UNROLL for (i32 i = 0; i < TILE_M / 16 * ACROSS; i++) {
    const ${T}x4& unit = acc[i / ACROSS][i % ACROSS];
    i32 row = i / ACROSS * 16 + LANE / 4, pair = i % ACROSS * 4 + LANE % 4;
    store_pair(partial_acc[SUBGROUP][row], pair, unit.x, unit.y);
    store_pair(partial_acc[SUBGROUP][row + 8], pair, unit.z, unit.w);
  }
  #include "split_k_add.k"
}
