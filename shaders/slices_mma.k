// A small product on NVIDIA's tensor cores, a slice of the depth to a warp. It is CUDA C++ alone.
//
// No two warps share an operand, so these go straight to registers, with no barrier. The order of the
// depth does not matter if both sides agree on it: a lane takes one whole pack of each of its rows and
// columns, and gives half of it to each of two instructions.
#include "slices_sizes.k"
#define PACKS 4
#define LEFT_LOADS (ROWS / 8)
#define ACROSS (COLUMNS / 8)
#define FETCHED_ROW(i) (LANE / PACKS + 8 * i)

// With an odd number of units to a row, four rows of a unit cover all the banks.
SHARED f32x4 slice_sums[SLICES][ROWS][QUADS + 2];
#define SLICE_SUMS(slice, row, quad) slice_sums[slice][row][quad]

MATRIX_KERNEL(THREADS) {
  #include "product_place.k"
  #include "product_fetched_rows.k"

  f32x4 sums[ROWS / 16][ACROSS] = {};
  NO_UNROLL for (idx first = SUBGROUP * PACKS; first < ${depth} / 8; first += AHEAD * SLICES * PACKS) {
    u32x4 b[AHEAD][ACROSS];
    Pack lefts[AHEAD][LEFT_LOADS];
    UNROLL for (i32 pass = 0; pass < AHEAD; pass++) {
      idx pack = first + pass * SLICES * PACKS + LANE % PACKS;
      bool is_inside = pack < ${depth} / 8;
      UNROLL for (i32 x = 0; x < ACROSS; x++) {
        i32 column = x * 8 + LANE / PACKS;
        Pack right;
        ${load_right}
        b[pass][x] = right.loaded();
      }
      UNROLL for (i32 i = 0; i < LEFT_LOADS; i++) {
        const Row& at = fetched_rows[i];
        Pack& left = lefts[pass][i];
        ${load_left}
      }
    }
    u32x4 a[AHEAD][LEFT_LOADS];
    UNROLL for (i32 i = 0; i < AHEAD * LEFT_LOADS; i++) {
      a[i / LEFT_LOADS][i % LEFT_LOADS] = lefts[i / LEFT_LOADS][i % LEFT_LOADS].loaded();
    }
    UNROLL for (i32 i = 0; i < AHEAD * ROWS / 16; i++) {
      i32 pass = i / (ROWS / 16), y = i % (ROWS / 16);
      const u32x4 &upper = a[pass][2 * y], &lower = a[pass][2 * y + 1];
      UNROLL for (i32 x = 0; x < ACROSS; x++) {
        multiply_matrices(sums[y][x], u32x4(upper.x, lower.x, upper.y, lower.y), b[pass][x].x, b[pass][x].y);
        multiply_matrices(sums[y][x], u32x4(upper.z, lower.z, upper.w, lower.w), b[pass][x].z, b[pass][x].w);
      }
    }
  }

  UNROLL for (i32 i = 0; i < ROWS / 16 * ACROSS; i++) {
    const f32x4& unit = sums[i / ACROSS][i % ACROSS];
    i32 row = i / ACROSS * 16 + LANE / 4, pair = i % ACROSS * 4 + LANE % 4;
    store_pair(slice_sums[SUBGROUP][row], pair, unit.x, unit.y);
    store_pair(slice_sums[SUBGROUP][row + 8], pair, unit.z, unit.w);
  }
  #include "slices_add.k"
}
