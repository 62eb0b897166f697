// A convolution on NVIDIA's tensor cores, a patch of the image to a group. It is CUDA C++ alone.
//
// Each pixel comes to shared memory once, and not once for each tap. A line of pixels that a warp has
// loaded from there serves every tap above and below it. A unit has the even pixels of its line in its
// upper half and the odd ones in its lower, so a lane ends with whole pooling windows. The weights'
// columns are in such an order that it ends with whole quads, too, and so stores from its registers.
#include "patch_sizes.k"
#define STAGES (HAS_ASYNC_COPY ? ${stages} : 1)
#define LANE_QUADS (COLUMNS / 16)
// Four slots apart modulo eight, so that the two packs of four pixels cover all the banks.
#define PLANE ((PIXELS + 3) / 8 * 8 + 4)
#define TOGETHER ${together}

struct Stage {
  u32x4 left[2][PLANE];  // In a line, the even pixels come first.
  u32x4 right[STEPS * COLUMN_PACKS];
};
SHARED Stage stages[STAGES];

BOUNDED_KERNEL(THREADS, ${resident_groups}) {
  #include "patch_place.k"

  const auto fetch = [&](Stage& stage, idx first_channel) {
    i32 first_tap = threadIdx.x / TAP_PACKS, step = threadIdx.x / COLUMN_PACKS % DEPTH;
    i32 column_pack = threadIdx.x % COLUMN_PACKS;
    u32x4* first_slot = &stage.right[swizzled<COLUMN_PACKS>(first_tap * DEPTH + step, column_pack)];
    UNROLL for (i32 more = 0; more < TAPS; more += TAPS_AT_ONCE) {
      if (first_tap >= min(TAPS_AT_ONCE, TAPS - more)) continue;
      idx k = first_tap * ${channels} + first_channel + step + more * ${channels};
      bool is_inside = true;
      Pack right;
      ${load_right}
      send<false>(first_slot + more * TAP_PACKS, right);
    }
    // Packs that must be computed wait for their loads, so several are on their way together.
    UNROLL for (i32 first = 0; first < LEFT_LOADS; first += TOGETHER) {
      Pack lefts[TOGETHER];
      UNROLL for (i32 i = first; i < min(first + TOGETHER, LEFT_LOADS); i++) {
        u32 slot = threadIdx.x / 2 + i * THREADS / 2;
        u32 in_line = slot % PITCH;
        idx y = first_y + slot / PITCH;
        idx x = first_x + (in_line < PITCH / 2 ? 2 * in_line : 2 * in_line + 1 - PITCH);
        idx pack = first_channel / 8 + threadIdx.x % 2;
        bool is_inside = ((i + 1) * THREADS <= 2 * PIXELS || slot < PIXELS) && IS_READ(y, x, pack);
        Pack& left = lefts[i - first];
        ${load_left}
      }
      UNROLL for (i32 i = first; i < min(first + TOGETHER, LEFT_LOADS); i++) {
        u32 slot = threadIdx.x / 2 + i * THREADS / 2;
        if ((i + 1) * THREADS > 2 * PIXELS && slot >= PIXELS) continue;
        send<false>(&stage.left[threadIdx.x % 2][slot], lefts[i - first]);
      }
    }
  };

  f32x4 sums[DOWN][LANE_QUADS][2] = {};
  const auto multiply = [&](const Stage& stage) {
    UNROLL for (i32 across = 0; across < TAPS_ACROSS; across++) {
      u32 shift = LANE / 8 % 2 + across;
      u32 first_slot = SUBGROUP * DOWN * PITCH + shift % 2 * (PITCH / 2) + shift / 2 + LANE % 8;
      u32x4 a[DOWN + TAPS_DOWN - 1];
      UNROLL for (i32 line = 0; line < DOWN + TAPS_DOWN - 1; line++) {
        a[line] = load_matrices(&stage.left[LANE / 16][first_slot] + line * PITCH);
      }
      UNROLL for (i32 i = 0; i < TAPS_DOWN * LANE_QUADS; i++) {
        i32 down = i / LANE_QUADS, q = i % LANE_QUADS;
        const u32x4* weights = stage.right + (down * TAPS_ACROSS + across) * DEPTH * COLUMN_PACKS;
        u32x4 b = load_matrices_transposed(&weights[swizzled<COLUMN_PACKS>(LANE % 16, 2 * q + LANE / 16)]);
        UNROLL for (i32 line = 0; line < DOWN; line++) {
          multiply_matrices(sums[line][q][0], a[line + down], b.x, b.y);
          multiply_matrices(sums[line][q][1], a[line + down], b.z, b.w);
        }
      }
    }
  };

  // The first passes only fetch, and the last only multiply.
  i32 next = 0;
  NO_UNROLL for (idx channel = 0; channel < ${channels} + (STAGES - 1) * DEPTH; channel += DEPTH) {
    if (channel >= STAGES * DEPTH) barrier();
    if (channel < ${channels}) fetch(stages[next], channel);
    commit_copies();
    next = next + 1 == STAGES ? 0 : next + 1;
    if (channel < (STAGES - 1) * DEPTH) continue;
    await_copies<STAGES - 1>();
    barrier();
    multiply(stages[next]);
  }

  // Two lines of two pixels at a time, all finished before any is stored, so that their loads are
  // shared and in flight together. The fused store may be long, so the sums shift up to it.
  ${unroll_store} for (i32 line = 0; line < DOWN; line += 2) {
    const idx top = first_y + SUBGROUP * DOWN + line, leftmost = first_x + LANE / 4 * 2;
    if (top >= ${height} || leftmost >= ${width}) return;
    constexpr i32 kWindow = POOLED * POOLED;
    Row places[4 / kWindow];
    ${Result} results[4 / kWindow][LANE_QUADS][4] = {};
    UNROLL for (i32 pixel = 0; pixel < 4 / kWindow; pixel++) {
      idx y = min(top + pixel / 2, ${height} - 1), x = min(leftmost + pixel % 2, ${width} - 1);
      Row& at = places[pixel];
      ${locate}
      UNROLL for (i32 q = 0; q < LANE_QUADS; q++) {
        f32 sum[kWindow * 4];
        UNROLL for (i32 position = 0; position < kWindow; position++) {
          const f32x4 &low = sums[(pixel + position) / 2][q][0], &high = sums[(pixel + position) / 2][q][1];
          f32x4 sum_quad = (pixel + position) % 2 == 0 ? f32x4(low.x, low.y, high.x, high.y)
                                                       : f32x4(low.z, low.w, high.z, high.w);
          #include "product_unpack_sums.k"
        }
        i32 quad = q * 4 + LANE % 4;
        auto& result = results[pixel][q];
        ${finish}
      }
    }
    UNROLL for (i32 i = 0; i < 4 / kWindow * LANE_QUADS; i++) {
      i32 pixel = i / LANE_QUADS, quad = i % LANE_QUADS * 4 + LANE % 4;
      const Row& at = places[pixel];
      const auto& result = results[pixel][i % LANE_QUADS];
      if (top + pixel / 2 < ${height} && leftmost + pixel % 2 < ${width}) ${put}
    }
    UNROLL for (i32 i = 0; i < (DOWN - 2) * LANE_QUADS * 2; i++) {
      i32 to = i / 2 / LANE_QUADS, q = i / 2 % LANE_QUADS;
      sums[to][q][i % 2] = sums[to + 2][q][i % 2];
    }
  }
}
