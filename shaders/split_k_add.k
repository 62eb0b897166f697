// Adds up the splits' accumulators, always in the same order, and stores them.
barrier();
NO_UNROLL for (i32 item = THREAD; item < TILE_M / WINDOW * N_VEC4S; item += THREADS) {
  i32 r = item / N_VEC4S * WINDOW;
  i32 n_vec4 = item % N_VEC4S;
  idx row = first_row + r;
  if (row >= ${m}) return;
  Row at;
  ${locate}
  ${T} sum[WINDOW * 4];
  UNROLL for (i32 position = 0; position < WINDOW; position++) {
    ${T}x4 sum4 = PARTIAL_ACC(0, r + position, n_vec4);
    ${unroll_stage} for (i32 other = 1; other < SPLIT_K; other++) {
      ${T}x4 more = PARTIAL_ACC(other, r + position, n_vec4);
      sum4 = ${T}x4(sum4.x + more.x, sum4.y + more.y, sum4.z + more.z, sum4.w + more.w);
    }
    #include "gemm_unpack_sums.k"
  }
  ${epilogue}
}
