// A product on matrix units, through VK_KHR_cooperative_matrix: float16 operands, float32 sums.
//
// It stages its operands as product_tiled.k does, in packs of eight. A subgroup owns some rows and
// all the columns of the tile, which suits the tall and thin products of image networks. Which lane
// holds which sum is the driver's secret, so the sums pass through shared memory on their way to the
// fused store.
#define THREADS ${threads}
#define SUBGROUPS ${subgroups}
#define ROWS ${tile_rows}
#define COLUMNS ${tile_columns}
#define DEPTH ${tile_depth}
#define WINDOW ${window}
#include "matrix_units.k"

#define PACKS (DEPTH / 8)
#define COLUMN_PACKS (COLUMNS / 8)
#define QUADS (COLUMNS / 4)
#define DOWN (ROWS / SUBGROUPS / M)
#define ACROSS (COLUMNS / N)
#define LEFT_LOADS ((ROWS * PACKS + THREADS - 1) / THREADS)
#define FETCHED_ROW(i) ((THREAD + i * THREADS) / PACKS)
#define RIGHT_LOADS ((DEPTH * COLUMN_PACKS + THREADS - 1) / THREADS)
// An odd number of packs to a row spreads eight rows over all the banks.
#define LEFT_STRIDE (PACKS | 1)
// The right side is staged in lines: its columns if it is weights, and otherwise its steps.
#define LOADS_COLUMNS (${loads_columns} == 1)
#define RIGHT_LINES (LOADS_COLUMNS ? COLUMNS : DEPTH)
#define RIGHT_STRIDE ((LOADS_COLUMNS ? PACKS : COLUMN_PACKS) | 1)
// Neighbouring threads fetch neighbouring packs of memory.
#define RIGHT_LINE(item) (LOADS_COLUMNS ? (item) % COLUMNS : (item) / COLUMN_PACKS)
#define RIGHT_PACK(item) (LOADS_COLUMNS ? (item) / COLUMNS : (item) % COLUMN_PACKS)
#define SUM_STRIDE (QUADS + 2)

SHARED u32x4 left_stage[ROWS * LEFT_STRIDE];
SHARED u32x4 right_stage[RIGHT_LINES * RIGHT_STRIDE];
SHARED f32x4 sum_stage[SUBGROUPS * M * SUM_STRIDE];

struct Row { idx axis[${row_axes}]; };

KERNEL(THREADS) {
  #include "product_place.k"
  #include "product_fetched_rows.k"

  i32 own_row = SUBGROUP * DOWN * M;
  SumUnit sums[DOWN][ACROSS];
  UNROLL for (i32 i = 0; i < DOWN * ACROSS; i++) sums[i / ACROSS][i % ACROSS] = SumUnit(0.0f);

  NO_UNROLL for (idx first_k = 0;; first_k += DEPTH) {
    u32x4 next_left[LEFT_LOADS];
    UNROLL for (i32 i = 0; i < LEFT_LOADS; i++) {
      Pack left = ZEROS;
      Row at = fetched_rows[i];
      idx pack = first_k / 8 + THREAD % PACKS;
      bool is_inside = pack < ${depth} / 8;
      ${load_left}
      next_left[i] = left;
    }
    u32x4 next_right[RIGHT_LOADS];
    UNROLL for (i32 i = 0; i < RIGHT_LOADS; i++) {
      Pack right = ZEROS;
      i32 item = THREAD + i * THREADS;
#if LOADS_COLUMNS
      i32 column = RIGHT_LINE(item);
      idx pack = first_k / 8 + RIGHT_PACK(item);
      bool is_inside = pack < ${depth} / 8;
#else
      i32 column_pack = RIGHT_PACK(item);
      idx k = first_k + RIGHT_LINE(item);
      bool is_inside = k < ${depth};
#endif
      ${load_right}
      next_right[i] = right;
    }

    if (first_k > 0) {
      ${unroll_steps} for (i32 step = 0; step < DEPTH; step += K) {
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
          UNROLL for (i32 y = 0; y < DOWN; y++) sums[y][x] = coopMatMulAdd(a[y], b, sums[y][x]);
        }
      }
    }
    if (first_k >= ${depth}) break;

    barrier();
    UNROLL for (i32 i = 0; i < LEFT_LOADS; i++) {
      i32 r = (THREAD + i * THREADS) / PACKS;
      if (r < ROWS) left_stage[r * LEFT_STRIDE + THREAD % PACKS] = next_left[i];
    }
    UNROLL for (i32 i = 0; i < RIGHT_LOADS; i++) {
      i32 item = THREAD + i * THREADS;
      if (item < DEPTH * COLUMN_PACKS) right_stage[RIGHT_LINE(item) * RIGHT_STRIDE + RIGHT_PACK(item)] = next_right[i];
    }
    barrier();
  }

  i32 own_stage = SUBGROUP * M * SUM_STRIDE;
  UNROLL for (i32 round = 0; round < DOWN; round++) {
    i32 y = TRIP(round, DOWN);
    subgroup_barrier();
    UNROLL for (i32 x = 0; x < ACROSS; x++) {
      coopMatStore(sums[y][x], sum_stage, own_stage + x * N / 4, SUM_STRIDE, ROW_MAJOR);
    }
    subgroup_barrier();
    NO_UNROLL for (i32 item = LANE; item < M / WINDOW * QUADS; item += THREADS / SUBGROUPS) {
      i32 r = item / QUADS * WINDOW;
      i32 quad = item % QUADS;
      idx row = first_row + own_row + y * M + r;
      if (row < ${rows}) {
        Row at;
        ${locate}
        f32 sum[WINDOW * 4];
        UNROLL for (i32 position = 0; position < WINDOW; position++) {
          f32x4 sum_quad = sum_stage[own_stage + (r + position) * SUM_STRIDE + quad];
          #include "product_unpack_sums.k"
        }
        ${store}
      }
    }
  }
}
