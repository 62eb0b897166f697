// A GEMM on matrix units, through VK_KHR_cooperative_matrix: float16 operands, float32 accumulators.
//
// It stages its operands as gemm_tiled.k does, in vectors of eight. A subgroup owns some rows and all
// the columns of the tile, which suits the tall and thin GEMMs of image networks. Which lane holds
// which accumulator is the driver's secret, so the accumulators pass through shared memory on their
// way to the epilogue.
#define THREADS ${threads}
#define SUBGROUPS ${subgroups}
#define TILE_M ${tile_m}
#define TILE_N ${tile_n}
#define TILE_K ${tile_k}
#define WINDOW ${window}
#include "coopmat.k"

#define K_VECS (TILE_K / 8)
#define N_VECS (TILE_N / 8)
#define N_VEC4S (TILE_N / 4)
#define DOWN (TILE_M / SUBGROUPS / M)
#define ACROSS (TILE_N / N)
#define LEFT_LOADS ((TILE_M * K_VECS + THREADS - 1) / THREADS)
#define FETCHED_ROW(i) ((THREAD + i * THREADS) / K_VECS)
#define RIGHT_LOADS ((TILE_K * N_VECS + THREADS - 1) / THREADS)
// An odd number of vectors to a row spreads eight rows over all the banks.
#define LEFT_STRIDE (K_VECS | 1)
// The right operand is staged in lines: its columns if it is weights, and otherwise its steps.
#define LOADS_COLUMNS (${right_along_k} == 1)
#define RIGHT_LINES (LOADS_COLUMNS ? TILE_N : TILE_K)
#define RIGHT_STRIDE ((LOADS_COLUMNS ? K_VECS : N_VECS) | 1)
// Neighbouring threads fetch neighbouring vectors of memory.
#define RIGHT_LINE(item) (LOADS_COLUMNS ? (item) % TILE_N : (item) / N_VECS)
#define RIGHT_VEC(item) (LOADS_COLUMNS ? (item) / TILE_N : (item) % N_VECS)
#define ACC_STRIDE (N_VEC4S + 2)

SHARED u32x4 left_stage[TILE_M * LEFT_STRIDE];
SHARED u32x4 right_stage[RIGHT_LINES * RIGHT_STRIDE];
SHARED f32x4 acc_stage[SUBGROUPS * M * ACC_STRIDE];

struct Row { idx axis[${row_axes}]; };

KERNEL(THREADS) {
  #include "gemm_place.k"
  #include "gemm_fetched_rows.k"

  i32 own_row = SUBGROUP * DOWN * M;
  SumUnit acc[DOWN][ACROSS];
  UNROLL for (i32 i = 0; i < DOWN * ACROSS; i++) acc[i / ACROSS][i % ACROSS] = NO_SUMS;

  NO_UNROLL for (idx first_k = 0;; first_k += TILE_K) {
    u32x4 next_left[LEFT_LOADS];
    UNROLL for (i32 i = 0; i < LEFT_LOADS; i++) {
      Vector left = ZEROS;
      Row at = fetched_rows[i];
      idx k_vec = first_k / 8 + THREAD % K_VECS;
      bool is_inside = k_vec < ${k} / 8;
      ${load_left}
      next_left[i] = left;
    }
    u32x4 next_right[RIGHT_LOADS];
    UNROLL for (i32 i = 0; i < RIGHT_LOADS; i++) {
      Vector right = ZEROS;
      i32 item = THREAD + i * THREADS;
#if LOADS_COLUMNS
      i32 column = RIGHT_LINE(item);
      idx k_vec = first_k / 8 + RIGHT_VEC(item);
      bool is_inside = k_vec < ${k} / 8;
#else
      i32 n_vec = RIGHT_VEC(item);
      idx k = first_k + RIGHT_LINE(item);
      bool is_inside = k < ${k};
#endif
      ${load_right}
      next_right[i] = right;
    }

    if (first_k > 0) {
      ${unroll_steps} for (i32 step = 0; step < TILE_K; step += K) {
        LeftUnit a[DOWN];
        UNROLL for (i32 y = 0; y < DOWN; y++) {
          coopMatLoad(a[y], left_stage, (own_row + y * M) * LEFT_STRIDE + step / 8, LEFT_STRIDE, ROW_MAJOR);
        }
        UNROLL for (i32 x = 0; x < ACROSS; x++) {
          RightUnit b;
#if LOADS_COLUMNS
          coopMatLoad(b, right_stage, x * N * RIGHT_STRIDE + step / 8, RIGHT_STRIDE, COLUMN_MAJOR);
#else
          coopMatLoad(b, right_stage, step * RIGHT_STRIDE + x * N / 8, RIGHT_STRIDE, ROW_MAJOR);
#endif
          UNROLL for (i32 y = 0; y < DOWN; y++) acc[y][x] = coopMatMulAdd(a[y], b, acc[y][x]);
        }
      }
    }
    if (first_k >= ${k}) break;

    barrier();
    UNROLL for (i32 i = 0; i < LEFT_LOADS; i++) {
      i32 r = (THREAD + i * THREADS) / K_VECS;
      if (r < TILE_M) left_stage[r * LEFT_STRIDE + THREAD % K_VECS] = next_left[i];
    }
    UNROLL for (i32 i = 0; i < RIGHT_LOADS; i++) {
      i32 item = THREAD + i * THREADS;
      if (item < TILE_K * N_VECS) right_stage[RIGHT_LINE(item) * RIGHT_STRIDE + RIGHT_VEC(item)] = next_right[i];
    }
    barrier();
  }

  i32 own_stage = SUBGROUP * M * ACC_STRIDE;
  UNROLL for (i32 round = 0; round < DOWN; round++) {
    i32 y = TRIP(round, DOWN);
    subgroup_barrier();
    UNROLL for (i32 x = 0; x < ACROSS; x++) {
      coopMatStore(acc[y][x], acc_stage, own_stage + x * N / 4, ACC_STRIDE, ROW_MAJOR);
    }
    subgroup_barrier();
    NO_UNROLL for (i32 item = LANE; item < M / WINDOW * N_VEC4S; item += THREADS / SUBGROUPS) {
      i32 r = item / N_VEC4S * WINDOW;
      i32 n_vec4 = item % N_VEC4S;
      idx row = first_row + own_row + y * M + r;
      if (row < ${m}) {
        Row at;
        ${locate}
        f32 sum[WINDOW * 4];
        UNROLL for (i32 position = 0; position < WINDOW; position++) {
          f32x4 sum4 = acc_stage[own_stage + (r + position) * ACC_STRIDE + n_vec4];
          #include "gemm_unpack_sums.k"
        }
        ${epilogue}
      }
    }
  }
}
