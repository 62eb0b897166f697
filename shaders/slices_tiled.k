// A small product of floats, for any GPU. A thread keeps 4 x 4 sums over one slice of the depth.
//
// Operands come straight from memory, with no barrier: the first-level cache does the sharing.
#include "slices_sizes.k"
#define LEFT_LOADS 4
#define FETCHED_ROW(i) (THREAD / SLICES / QUADS * 4 + i)

SHARED f32x4 slice_sums[ROWS][QUADS][SLICES];
// Turned by the quad, so that the threads that add them up read from different banks.
#define SLICE_SUMS(slice, row, quad) slice_sums[row][quad][(slice + quad) % SLICES]

KERNEL(THREADS) {
  #include "product_place.k"
  #include "product_fetched_rows.k"

  i32 slice = THREAD % SLICES;
  i32 column_pack = THREAD / SLICES % QUADS;
  f32 sums[4][4];
  UNROLL for (i32 i = 0; i < 16; i++) sums[i / 4][i % 4] = 0.0f;

  NO_UNROLL for (idx first = slice; first < ${depth} / 4; first += AHEAD * SLICES) {
    f32 a[AHEAD][4][4], b[AHEAD][4][4];
    ${unroll_stage} for (i32 i = 0; i < AHEAD * 4; i++) {
      f32 left[4] = {0.0f, 0.0f, 0.0f, 0.0f}, right[4] = {0.0f, 0.0f, 0.0f, 0.0f};
      idx pack = first + i / 4 * SLICES, k = pack * 4 + i % 4;
      Row at = fetched_rows[i % 4];
      if (pack < ${depth} / 4) ${load_left}
      if (pack < ${depth} / 4) ${load_right}
      UNROLL for (i32 j = 0; j < 4; j++) a[i / 4][i % 4][j] = left[j];
      UNROLL for (i32 j = 0; j < 4; j++) b[i / 4][i % 4][j] = right[j];
    }
    ${unroll_stage} for (i32 step = 0; step < AHEAD * 4; step++) {
      UNROLL for (i32 i = 0; i < 16; i++) {
        sums[i / 4][i % 4] = fma(a[step / 4][i / 4][step % 4], b[step / 4][step % 4][i % 4], sums[i / 4][i % 4]);
      }
    }
  }

  UNROLL for (i32 i = 0; i < 4; i++) {
    SLICE_SUMS(slice, FETCHED_ROW(i), column_pack) = f32x4(sums[i][0], sums[i][1], sums[i][2], sums[i][3]);
  }
  #include "slices_add.k"
}
