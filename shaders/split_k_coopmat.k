// A small GEMM on cooperative matrices, a part of K to a subgroup.
//
// No two subgroups share an operand, so each has a stage of its own, and none waits for another.
#include "split_k_sizes.k"
#include "coopmat.k"
#define LANES (THREADS / SPLIT_K)
#define K_VECS 4
#define LEFT_LOADS (TILE_M * K_VECS / LANES)
#define RIGHT_LOADS (TILE_N * K_VECS / LANES)
#define FETCHED_ROW(i) ((LANE + i * LANES) / K_VECS)
#define DOWN (TILE_M / M)
#define ACROSS (TILE_N / N)
#define STRIDE ${stride}
#define ACC_STRIDE ${acc_stride}
#define SPLIT_SIZE ${split_size}

// For each split, its rows and then its columns; and afterwards its accumulators.
SHARED u32x4 memory[SPLIT_K * SPLIT_SIZE];
#define PARTIAL_ACC(split, row, n_vec4) f32_of_bits(memory[(split) * SPLIT_SIZE + (row) * ACC_STRIDE + n_vec4])

KERNEL(THREADS) {
  #include "gemm_place.k"
  #include "gemm_fetched_rows.k"

  i32 own_stage = SUBGROUP * SPLIT_SIZE;
  SumUnit acc[DOWN][ACROSS];
  UNROLL for (i32 i = 0; i < DOWN * ACROSS; i++) acc[i / ACROSS][i % ACROSS] = NO_SUMS;

  // All take the same number of turns, because lavapipe makes a subgroup's barrier the whole
  // workgroup's.
  NO_UNROLL for (idx first = 0; first < ${k} / 8; first += PREFETCH * SPLIT_K * K_VECS) {
    Vector vecs[PREFETCH][LEFT_LOADS + RIGHT_LOADS];
    ${unroll_stage} for (i32 pass = 0; pass < PREFETCH; pass++) {
      idx k_vec = first + (pass * SPLIT_K + SUBGROUP) * K_VECS + LANE % K_VECS;
      bool is_inside = k_vec < ${k} / 8;
      ${unroll_stage} for (i32 i = 0; i < RIGHT_LOADS; i++) {
        i32 column = FETCHED_ROW(i);
        Vector right = ZEROS;
        ${load_right}
        vecs[pass][LEFT_LOADS + i] = right;
      }
      ${unroll_stage} for (i32 i = 0; i < LEFT_LOADS; i++) {
        Row at = fetched_rows[i];
        Vector left = ZEROS;
        ${load_left}
        vecs[pass][i] = left;
      }
    }
    ${unroll_stage} for (i32 pass = 0; pass < PREFETCH; pass++) {
      ${unroll_stage} for (i32 i = 0; i < LEFT_LOADS + RIGHT_LOADS; i++) {
        memory[own_stage + FETCHED_ROW(i) * STRIDE + LANE % K_VECS] = vecs[pass][i];
      }
      subgroup_barrier();
      ${unroll_steps} for (i32 p = 0; p < K_VECS; p += K / 8) {
        LeftUnit a[DOWN];
        UNROLL for (i32 y = 0; y < DOWN; y++) {
          coopMatLoad(a[y], memory, own_stage + y * M * STRIDE + p, STRIDE, ROW_MAJOR);
        }
        UNROLL for (i32 x = 0; x < ACROSS; x++) {
          RightUnit b;
          coopMatLoad(b, memory, own_stage + (TILE_M + x * N) * STRIDE + p, STRIDE, COLUMN_MAJOR);
          UNROLL for (i32 y = 0; y < DOWN; y++) acc[y][x] = coopMatMulAdd(a[y], b, acc[y][x]);
        }
      }
      subgroup_barrier();
    }
  }

  UNROLL for (i32 i = 0; i < DOWN * ACROSS; i++) {
    i32 offset = own_stage + i / ACROSS * M * ACC_STRIDE + i % ACROSS * N / 4;
    coopMatStore(acc[i / ACROSS][i % ACROSS], memory, offset, ACC_STRIDE, ROW_MAJOR);
  }
  #include "split_k_add.k"
}
