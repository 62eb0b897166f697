// A small product on cooperative matrices, a slice of the depth to a subgroup.
//
// No two subgroups share an operand, so each has a stage of its own, and none waits for another.
#include "slices_sizes.k"
#include "matrix_units.k"
#define LANES (THREADS / SLICES)
#define PACKS 4
#define LEFT_LOADS (ROWS * PACKS / LANES)
#define RIGHT_LOADS (COLUMNS * PACKS / LANES)
#define FETCHED_ROW(i) ((LANE + i * LANES) / PACKS)
#define DOWN (ROWS / M)
#define ACROSS (COLUMNS / N)
// An odd number of packs to a row spreads eight rows over all the banks.
#define STRIDE (PACKS + 1)
#define SUM_STRIDE (QUADS + 2)
#define SLICE_SIZE max((ROWS + COLUMNS) * STRIDE, ROWS * SUM_STRIDE)

// For each slice, its rows and then its columns; and afterwards its sums.
SHARED u32x4 memory[SLICES * SLICE_SIZE];
#define SLICE_SUMS(slice, row, quad) f32_of_bits(memory[(slice) * SLICE_SIZE + (row) * SUM_STRIDE + quad])

KERNEL(THREADS) {
  #include "product_place.k"
  #include "product_fetched_rows.k"

  i32 own_stage = SUBGROUP * SLICE_SIZE;
  SumUnit sums[DOWN][ACROSS];
  UNROLL for (i32 i = 0; i < DOWN * ACROSS; i++) sums[i / ACROSS][i % ACROSS] = SumUnit(0.0f);

  // All take the same number of turns, because lavapipe makes a subgroup's barrier the whole group's.
  NO_UNROLL for (idx first = 0; first < ${depth} / 8; first += AHEAD * SLICES * PACKS) {
    Pack packs[AHEAD][LEFT_LOADS + RIGHT_LOADS];
    ${unroll_stage} for (i32 pass = 0; pass < AHEAD; pass++) {
      idx pack = first + (pass * SLICES + SUBGROUP) * PACKS + LANE % PACKS;
      bool is_inside = pack < ${depth} / 8;
      ${unroll_stage} for (i32 i = 0; i < RIGHT_LOADS; i++) {
        i32 column = FETCHED_ROW(i);
        Pack right = ZEROS;
        ${load_right}
        packs[pass][LEFT_LOADS + i] = right;
      }
      ${unroll_stage} for (i32 i = 0; i < LEFT_LOADS; i++) {
        Row at = fetched_rows[i];
        Pack left = ZEROS;
        ${load_left}
        packs[pass][i] = left;
      }
    }
    ${unroll_stage} for (i32 pass = 0; pass < AHEAD; pass++) {
      ${unroll_stage} for (i32 i = 0; i < LEFT_LOADS + RIGHT_LOADS; i++) {
        memory[own_stage + FETCHED_ROW(i) * STRIDE + LANE % PACKS] = packs[pass][i];
      }
      subgroup_barrier();
      ${unroll_steps} for (i32 p = 0; p < PACKS; p += K / 8) {
        LeftUnit a[DOWN];
        UNROLL for (i32 y = 0; y < DOWN; y++) {
          coopMatLoad(a[y], memory, own_stage + y * M * STRIDE + p, STRIDE, ROW_MAJOR);
        }
        UNROLL for (i32 x = 0; x < ACROSS; x++) {
          RightUnit b;
          coopMatLoad(b, memory, own_stage + (ROWS + x * N) * STRIDE + p, STRIDE, COLUMN_MAJOR);
          UNROLL for (i32 y = 0; y < DOWN; y++) sums[y][x] = coopMatMulAdd(a[y], b, sums[y][x]);
        }
      }
      subgroup_barrier();
    }
  }

  UNROLL for (i32 i = 0; i < DOWN * ACROSS; i++) {
    i32 offset = own_stage + i / ACROSS * M * SUM_STRIDE + i % ACROSS * N / 4;
    coopMatStore(sums[i / ACROSS][i % ACROSS], memory, offset, SUM_STRIDE, ROW_MAJOR);
  }
  #include "slices_add.k"
}
