// Fetches a `stage` into `fetched`. Pixels that are computed go straight to shared memory.
${unroll_stage} for (i32 i = 0; i < LEFT_LOADS; i++) {
  u32 slot = u32(THREAD + i * THREADS) / 2u;
  Vector left = ZEROS;
  #include "halo_pixel.k"
#if HOLDS_PIXELS
  fetched[i] = left;
#else
  if (slot < PIXELS) memory[slot * LEFT_STRIDE + (THREAD & 1)] = left;
#endif
}
${unroll_stage} for (i32 i = 0; i < RIGHT_LOADS; i++) {
  Vector right = ZEROS;
  #include "halo_weight.k"
  fetched[HELD_PIXELS + i] = right;
}
