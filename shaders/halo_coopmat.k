// A convolution on cooperative matrices, a rectangle of the image to a workgroup.
//
// Each pixel of the halo tile comes to shared memory once, and not once for each tap. A line of
// pixels that a subgroup has loaded from there serves every tap above and below it. Shared memory
// holds one stage. Where there are registers for it, the next is fetched while this one is multiplied.
#include "halo_sizes.k"
#include "coopmat.k"
#define ACROSS (TILE_N / N)
#define N_VEC4S (TILE_N / 4)
#define AHEAD (${stages} - 1)
#define HOLDS_PIXELS (${prefetch} > 1)
#define HELD_PIXELS (HOLDS_PIXELS ? LEFT_LOADS : 0)
#define HAS_EVEN_FIRST (SIDE == 2 && !kRepeated)
#define LEFT_STRIDE ${left_stride}
#define RIGHT_STRIDE (TAPS * 2 + 1)  // Of a column, which has the weights of all taps.
#define RIGHT_VECS (TILE_N * RIGHT_STRIDE)
#define RIGHT_LOADS ((RIGHT_VECS + THREADS - 1) / THREADS)
#define FIRST_RIGHT (PIXELS * LEFT_STRIDE)
#define ACC_STRIDE ${acc_stride}
#define OWN_ACC ${own_acc}

#if ${float16_accumulators}
#define Accumulators coopmat<f16, gl_ScopeSubgroup, M, N, gl_MatrixUseAccumulator>
#define CLEARED Accumulators(f16(0.0f))
#define WIDENED(unit) SumUnit(unit)
#else
#define Accumulators SumUnit
#define CLEARED NO_SUMS
#define WIDENED(unit) unit
#endif

// The stage, and afterwards the accumulators on their way to the epilogue.
SHARED u32x4 memory[${shared_vecs}];

KERNEL(THREADS) {
  idx number = idx(GROUP);
  if (number >= ${tiles}) return;
  #include "halo_place.k"
  Place to = found;
  idx batch = to.batch, image = to.image, tile = to.tile;

  Accumulators acc[DOWN][ACROSS];
  UNROLL for (i32 i = 0; i < DOWN * ACROSS; i++) acc[i / ACROSS][i % ACROSS] = CLEARED;

#if AHEAD
  Vector fetched[${loads}];
  {
    const bool kRepeated = SIDE == 2;
    const idx stage = 0;
    #include "halo_coopmat_fetch.k"
  }
#endif
#if SIDE == 2
  {
    const bool kRepeated = true;
    idx count = REPEATED_STAGES;
    #include "halo_coopmat_stages.k"
  }
#endif
  {
    const bool kRepeated = false;
    idx count = ${plain_stages};
    #include "halo_coopmat_stages.k"
  }

  i32 own_stage = SUBGROUP * OWN_ACC;
  UNROLL for (i32 round = 0; round < DOWN / POOLED; round++) {
    i32 line = TRIP(round, DOWN / POOLED) * POOLED;
    subgroup_barrier();
    UNROLL for (i32 i = 0; i < POOLED * ACROSS; i++) {
      i32 offset = own_stage + i / ACROSS * M * ACC_STRIDE + i % ACROSS * N / 4;
      coopMatStore(WIDENED(acc[line + i / ACROSS][i % ACROSS]), memory, offset, ACC_STRIDE, ROW_MAJOR);
    }
    subgroup_barrier();
    idx y = to.y + FIRST_LINE + line * SIDE;
    ${unroll_items} for (i32 first = 0; first < M / POOLED * N_VEC4S; first += THREADS / ${subgroups}) {
      u32 item = u32(first + LANE);
      i32 pixel = i32(item / N_VEC4S) * POOLED, n_vec4 = i32(item % N_VEC4S);
      idx x = to.x + PHASE_X + pixel * SIDE;
      if (pixel >= M || y >= ${height} || x >= ${width}) continue;
      Row at;
      ${locate}
      f32 sum[POOLED * POOLED * 4];
      UNROLL for (i32 position = 0; position < POOLED * POOLED; position++) {
        i32 r = position / POOLED * M + pixel + position % POOLED;
        f32x4 sum4 = f32_of_bits(memory[own_stage + r * ACC_STRIDE + n_vec4]);
        #include "gemm_unpack_sums.k"
      }
      ${epilogue}
    }
  }
}
