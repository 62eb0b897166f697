// A convolution on cooperative matrices, a patch of the image to a group.
//
// Each pixel comes to shared memory once, and not once for each tap. A line of pixels that a subgroup
// has loaded from there serves every tap above and below it. There is one stage: while this group
// waits for it, others multiply.
#include "patch_sizes.k"
#include "matrix_units.k"
#define ACROSS (COLUMNS / N)
#define QUADS (COLUMNS / 4)
// How many packs a thread has on their way at once. A compiler will not unroll many that are computed,
// and would then keep them in memory.
#define TOGETHER ${together}
// An odd number of packs to a row spreads eight rows over all the banks.
#define LEFT_STRIDE 3
#define RIGHT_STRIDE (STEPS / 8 + 1)  // Of a column, which has the weights of all taps.
#define SUM_STRIDE (QUADS + 2)
#define FIRST_RIGHT (PIXELS * LEFT_STRIDE)
#define OWN_SUMS (POOLED * M * SUM_STRIDE)

// The stage, and afterwards the sums on their way to the fused store.
SHARED u32x4 memory[max(FIRST_RIGHT + COLUMNS * RIGHT_STRIDE, ${subgroups} * OWN_SUMS)];

KERNEL(THREADS) {
  #include "patch_place.k"

  SumUnit sums[DOWN][ACROSS];
  UNROLL for (i32 i = 0; i < DOWN * ACROSS; i++) sums[i / ACROSS][i % ACROSS] = SumUnit(0.0f);

  NO_UNROLL for (idx first_channel = 0; first_channel < ${channels}; first_channel += DEPTH) {
    ${unroll_stage} for (i32 first = 0; first < LEFT_LOADS; first += TOGETHER) {
      Pack lefts[TOGETHER];
      ${unroll_stage} for (i32 i = 0; i < TOGETHER; i++) {
        u32 pixel = u32(THREAD + (first + i) * THREADS) / 2u;
        idx y = first_y + i32(pixel / PITCH), x = first_x + i32(pixel % PITCH);
        idx pack = first_channel / 8 + (THREAD & 1);
        bool is_inside = first + i < LEFT_LOADS && pixel < PIXELS && IS_READ(y, x, pack);
        Pack left = ZEROS;
        ${load_left}
        lefts[i] = left;
      }
      ${unroll_stage} for (i32 i = 0; i < TOGETHER; i++) {
        u32 pixel = u32(THREAD + (first + i) * THREADS) / 2u;
        if (first + i < LEFT_LOADS && pixel < PIXELS) memory[pixel * LEFT_STRIDE + (THREAD & 1)] = lefts[i];
      }
    }
    i32 first_tap = i32(u32(THREAD) / TAP_PACKS), column = i32(u32(THREAD) % COLUMNS);
    i32 half_stage = i32(u32(THREAD) / COLUMNS % 2u);
    Pack rights[RIGHT_LOADS];
    ${unroll_stage} for (i32 i = 0; i < RIGHT_LOADS; i++) {
      idx channel_pack = first_channel / 8 + half_stage;
      idx pack = (first_tap + i * TAPS_AT_ONCE) * ${channel_packs} + channel_pack;
      bool is_inside = first_tap < min(TAPS_AT_ONCE, TAPS - i * TAPS_AT_ONCE) && channel_pack < ${channel_packs};
      Pack right = ZEROS;
      ${load_right}
      rights[i] = right;
    }
    ${unroll_stage} for (i32 i = 0; i < RIGHT_LOADS; i++) {
      if (first_tap >= min(TAPS_AT_ONCE, TAPS - i * TAPS_AT_ONCE)) continue;
      memory[FIRST_RIGHT + column * RIGHT_STRIDE + (first_tap + i * TAPS_AT_ONCE) * 2 + half_stage] = rights[i];
    }
    barrier();

    ${unroll_steps} for (i32 pass = 0; pass < TAPS_ACROSS * DEPTH / K; pass++) {
      i32 across = pass / (DEPTH / K), step = pass % (DEPTH / K) * K;
      LeftUnit a[DOWN + TAPS_DOWN - 1];
      UNROLL for (i32 line = 0; line < DOWN + TAPS_DOWN - 1; line++) {
        i32 pixel = (SUBGROUP * DOWN + line) * PITCH + across;
        coopMatLoad(a[line], memory, pixel * LEFT_STRIDE + step / 8, LEFT_STRIDE, ROW_MAJOR);
      }
      UNROLL for (i32 i = 0; i < TAPS_DOWN * ACROSS; i++) {
        i32 down = i / ACROSS, u = i % ACROSS;
        i32 k = (down * TAPS_ACROSS + across) * DEPTH + step;
        RightUnit b;
        coopMatLoad(b, memory, FIRST_RIGHT + u * N * RIGHT_STRIDE + k / 8, RIGHT_STRIDE, COLUMN_MAJOR);
        UNROLL for (i32 line = 0; line < DOWN; line++) {
          sums[line][u] = coopMatMulAdd(a[line + down], b, sums[line][u]);
        }
      }
    }
    barrier();
  }

  i32 own_stage = SUBGROUP * OWN_SUMS;
  UNROLL for (i32 round = 0; round < DOWN / POOLED; round++) {
    i32 line = TRIP(round, DOWN / POOLED) * POOLED;
    subgroup_barrier();
    UNROLL for (i32 i = 0; i < POOLED * ACROSS; i++) {
      i32 offset = own_stage + i / ACROSS * M * SUM_STRIDE + i % ACROSS * N / 4;
      coopMatStore(sums[line + i / ACROSS][i % ACROSS], memory, offset, SUM_STRIDE, ROW_MAJOR);
    }
    subgroup_barrier();
    idx y = first_y + SUBGROUP * DOWN + line;
    ${unroll_items} for (i32 first = 0; first < M / POOLED * QUADS; first += THREADS / ${subgroups}) {
      u32 item = u32(first + LANE);
      i32 pixel = i32(item / QUADS) * POOLED, quad = i32(item % QUADS);
      idx x = first_x + pixel;
      if (pixel >= M || y >= ${height} || x >= ${width}) continue;
      Row at;
      ${locate}
      f32 sum[POOLED * POOLED * 4];
      UNROLL for (i32 position = 0; position < POOLED * POOLED; position++) {
        i32 r = position / POOLED * M + pixel + position % POOLED;
        f32x4 sum_quad = f32_of_bits(memory[own_stage + r * SUM_STRIDE + quad]);
        #include "product_unpack_sums.k"
      }
      ${store}
    }
  }
}
