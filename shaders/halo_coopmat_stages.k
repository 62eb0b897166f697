// The main loop, over the `count` stages of one kind.
NO_UNROLL for (idx turn = 0; turn < count; turn++) {
#if !AHEAD
  Vector fetched[${loads}];
  idx stage = turn;
  #include "halo_coopmat_fetch.k"
#endif
  ${unroll_stage} for (i32 i = 0; i < HELD_PIXELS; i++) {
    u32 slot = u32(THREAD + i * THREADS) / 2u;
    if ((i + 1) * THREADS <= 2 * PIXELS || slot < PIXELS) memory[slot * LEFT_STRIDE + (THREAD & 1)] = fetched[i];
  }
  ${unroll_stage} for (i32 i = 0; i < RIGHT_LOADS; i++) {
    i32 item = THREAD + i * THREADS;
    if ((i + 1) * THREADS <= RIGHT_VECS || item < RIGHT_VECS) memory[FIRST_RIGHT + item] = fetched[HELD_PIXELS + i];
  }
  barrier();
#if AHEAD
  if (turn + 1 < count) {
    idx stage = turn + 1;
    #include "halo_coopmat_fetch.k"
  } else if (kRepeated && ALL_STAGES > count) {
    const bool kRepeated = false;
    const idx stage = 0;
    #include "halo_coopmat_fetch.k"
  }
#endif
  ${unroll_steps} for (i32 pass = 0; pass < TAPS_ACROSS * 16 / K; pass++) {
    i32 across = pass / (16 / K), k_vec = pass % (16 / K) * K / 8;
    i32 first_slot = TOP_LINE * PITCH + (HAS_EVEN_FIRST ? EVEN_FIRST(across + PHASE_X) : across + PHASE_X);
    LeftUnit a[LINES];
    UNROLL for (i32 line = 0; line < LINES; line++) {
      coopMatLoad(a[line], memory, (first_slot + line * PITCH) * LEFT_STRIDE + k_vec, LEFT_STRIDE, ROW_MAJOR);
    }
    UNROLL for (i32 i = 0; i < TAPS_DOWN * ACROSS; i++) {
      i32 down = i / ACROSS, u = i % ACROSS;
      i32 tap = FIRST_TAP + down * TAPS_ACROSS + across;
      RightUnit b;
      coopMatLoad(b, memory, FIRST_RIGHT + u * N * RIGHT_STRIDE + tap * 2 + k_vec, RIGHT_STRIDE, COLUMN_MAJOR);
      UNROLL for (i32 line = 0; line < DOWN; line++) {
        acc[line][u] = coopMatMulAdd(a[line * SPACING + down], b, acc[line][u]);
      }
    }
  }
  barrier();
}
