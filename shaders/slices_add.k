// Adds up the slices' sums, always in the same order, and stores them.
barrier();
NO_UNROLL for (i32 item = THREAD; item < ROWS / WINDOW * QUADS; item += THREADS) {
  i32 r = item / QUADS * WINDOW;
  i32 quad = item % QUADS;
  idx row = first_row + r;
  if (row >= ${rows}) return;
  Row at;
  ${locate}
  f32 sum[WINDOW * 4];
  UNROLL for (i32 position = 0; position < WINDOW; position++) {
    f32x4 sum_quad = SLICE_SUMS(0, r + position, quad);
    ${unroll_stage} for (i32 other = 1; other < SLICES; other++) {
      f32x4 more = SLICE_SUMS(other, r + position, quad);
      sum_quad = f32x4(sum_quad.x + more.x, sum_quad.y + more.y, sum_quad.z + more.z, sum_quad.w + more.w);
    }
    #include "product_unpack_sums.k"
  }
  ${store}
}
