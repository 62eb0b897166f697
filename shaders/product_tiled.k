// A product in shared-memory and register tiles, for any GPU and any type.
//
// A group stages ROWS x DEPTH of the left side and DEPTH x COLUMNS of the right; a thread keeps
// THREAD_ROWS x 4 sums. The next stage is fetched into registers while this one is multiplied, so
// the wait for memory hides behind arithmetic. Every access to either memory is a quad.
#define THREADS ${threads}
#define ROWS ${tile_rows}
#define COLUMNS ${tile_columns}
#define DEPTH ${tile_depth}
#define THREAD_ROWS ${thread_rows}
#define WINDOW ${window}
#define T ${T}
#define Quad ${T}x4

#define PACKS (DEPTH / 4)
#define QUADS (COLUMNS / 4)
#define LEFT_LOADS ((ROWS * PACKS + THREADS - 1) / THREADS)
#define FETCHED_ROW(i) ((THREAD + i * THREADS) / PACKS)
#define RIGHT_LOADS ((DEPTH * QUADS + THREADS - 1) / THREADS)

// The spare quad moves each row to other banks than the last.
SHARED Quad left_stage[ROWS][PACKS + 1];
SHARED Quad right_stage[DEPTH][QUADS];

struct Row { idx axis[${row_axes}]; };
T multiply_add(T a, T b, T c) { return ${multiply_add}; }
Quad add_scaled(T a, Quad b, Quad c) {
  return Quad(multiply_add(a, b.x, c.x), multiply_add(a, b.y, c.y), multiply_add(a, b.z, c.z),
              multiply_add(a, b.w, c.w));
}

KERNEL(THREADS) {
  #include "product_place.k"
  #include "product_fetched_rows.k"

  i32 own_row = THREAD / QUADS * THREAD_ROWS;
  i32 quad = THREAD % QUADS;
  Quad sums[THREAD_ROWS];
  UNROLL for (i32 r = 0; r < THREAD_ROWS; r++) sums[r] = Quad(T(0), T(0), T(0), T(0));

  // Each pass fetches the stage at `first_k`, multiplies the one before it, and stages the new one.
  NO_UNROLL for (idx first_k = 0;; first_k += DEPTH) {
    Quad next_left[LEFT_LOADS];
    UNROLL for (i32 i = 0; i < LEFT_LOADS; i++) {
      T left[4] = {T(0), T(0), T(0), T(0)};
      Row at = fetched_rows[i];
      idx pack = first_k / 4 + THREAD % PACKS;
      if (pack < ${depth} / 4) ${load_left}
      next_left[i] = Quad(left[0], left[1], left[2], left[3]);
    }
    Quad next_right[RIGHT_LOADS];
    UNROLL for (i32 i = 0; i < RIGHT_LOADS; i++) {
      T right[4] = {T(0), T(0), T(0), T(0)};
      i32 column_pack = quad;
      idx k = first_k + (THREAD + i * THREADS) / QUADS;
      if (k < ${depth}) ${load_right}
      next_right[i] = Quad(right[0], right[1], right[2], right[3]);
    }

    if (first_k > 0) {
      ${unroll_stage} for (i32 p = 0; p < PACKS; p++) {
        Quad b[4];
        UNROLL for (i32 step = 0; step < 4; step++) b[step] = right_stage[p * 4 + step][quad];
        UNROLL for (i32 r = 0; r < THREAD_ROWS; r++) {
          Quad a = left_stage[own_row + r][p];
          sums[r] = add_scaled(a.y, b[1], add_scaled(a.x, b[0], sums[r]));
          sums[r] = add_scaled(a.w, b[3], add_scaled(a.z, b[2], sums[r]));
        }
      }
    }
    if (first_k >= ${depth}) break;

    barrier();
    UNROLL for (i32 i = 0; i < LEFT_LOADS; i++) {
      i32 r = (THREAD + i * THREADS) / PACKS;
      if (r < ROWS) left_stage[r][THREAD % PACKS] = next_left[i];
    }
    UNROLL for (i32 i = 0; i < RIGHT_LOADS; i++) {
      i32 step = (THREAD + i * THREADS) / QUADS;
      if (step < DEPTH) right_stage[step][quad] = next_right[i];
    }
    barrier();
  }

  // The fused store may be long, so it is written once, and the sums shift up to it.
  NO_UNROLL for (i32 r = 0; r < THREAD_ROWS; r += WINDOW) {
    idx row = first_row + own_row + r;
    if (row >= ${rows}) return;
    Row at;
    ${locate}
    T sum[WINDOW * 4];
    UNROLL for (i32 position = 0; position < WINDOW; position++) {
      Quad sum_quad = sums[position];
      #include "product_unpack_sums.k"
    }
    ${store}
    UNROLL for (i32 i = WINDOW; i < THREAD_ROWS; i++) sums[i - WINDOW] = sums[i];
  }
}
