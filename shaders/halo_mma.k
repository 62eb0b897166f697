// A convolution on NVIDIA's tensor cores, a rectangle of the image at a time. It is CUDA C++ alone.
//
// Each pixel of the halo tile comes to shared memory once, and not once for each tap. A line of
// pixels that a warp has loaded from there serves every tap above and below it. Without phases, a
// unit has the even pixels of its line in its upper half and the odd ones in its lower, so a lane
// ends with whole pooling windows. The weights' columns are in such an order that it ends with whole
// vectors, too, and so stores from its registers.
//
// A persistent workgroup goes on to further tiles. It fetches the first stage of each during the
// epilogue of the last, and may keep all its weights in shared memory.
#include "halo_sizes.k"
#define STAGES ${stages}
#define IS_PERSISTENT ${is_persistent}
#define KEEPS_WEIGHTS ${keeps_weights}
#define IN_FLIGHT ${prefetch}
#define UNITS (TILE_N / 8)
#define LANE_COLUMNS ${lane_columns}
#define LANE_VECS (TILE_N / 4 / LANE_COLUMNS)
#define HAS_EVEN_FIRST (!kRepeated)
#define PLANE (kRepeated ? ${repeated_plane} : ${plane})
#define RIGHT_VECS (TAPS * 2 * TILE_N)  // As [tap][half of the channels][column].

#include "mma_operands.k"

EAGER_KERNEL(THREADS, ${resident_workgroups}) {
  const auto place_of = [&](idx number) {
    #include "halo_place.k"
    return found;
  };
  const auto pixels_in = [](i32 buffer) { return dynamic_shared() + buffer * ${stage_vecs}; };
  const auto weights_in = [&](auto kind, i32 buffer, idx stage) {
    constexpr bool kRepeated = decltype(kind)::value;
    if (!KEEPS_WEIGHTS) return pixels_in(buffer) + 2 * PLANE;
    return pixels_in(STAGES) + (kRepeated ? 0 : REPEATED_STAGES * 32 * TILE_N) + stage * RIGHT_VECS;
  };

  const auto fetch = [&](auto kind, i32 buffer, const Place& to, idx stage, bool is_first) {
    constexpr bool kRepeated = decltype(kind)::value;
    const idx batch = to.batch, image = to.image, tile = to.tile;
    if (!KEEPS_WEIGHTS || is_first) {
      UNROLL for (i32 i = 0; i * THREADS < RIGHT_VECS; i++) {
        Vector right;
        #include "halo_weight.k"
        if (is_inside) send<false>(weights_in(kind, buffer, stage) + THREAD + i * THREADS, right);
      }
    }
    if (is_first && stage == 0) follow_earlier_kernels();
    // Vectors that must be computed wait for their loads, so several are on their way together.
    UNROLL for (i32 first = 0; first < LEFT_LOADS; first += IN_FLIGHT) {
      Vector lefts[IN_FLIGHT];
      UNROLL for (i32 i = first; i < min(first + IN_FLIGHT, LEFT_LOADS); i++) {
        u32 slot = threadIdx.x / 2 + i * THREADS / 2;
        Vector& left = lefts[i - first];
        #include "halo_pixel.k"
      }
      UNROLL for (i32 i = first; i < min(first + IN_FLIGHT, LEFT_LOADS); i++) {
        u32 slot = threadIdx.x / 2 + i * THREADS / 2;
        if ((i + 1) * THREADS > 2 * PIXELS && slot >= PIXELS) continue;
        send<false>(pixels_in(buffer) + threadIdx.x % 2 * PLANE + slot, lefts[i - first]);
      }
    }
    commit_copies();
  };

  Accumulators<${T}, ${float16_accumulators}> acc[DOWN][UNITS];
  const auto multiply = [&](auto kind, i32 buffer, idx stage) {
    constexpr bool kRepeated = decltype(kind)::value;
    const u32x4* pixels = pixels_in(buffer) + LANE / 16 * PLANE + TOP_LINE * PITCH;
    const u32x4* weights = weights_in(kind, buffer, stage) + (FIRST_TAP * 2 + LANE / 8 % 2) * TILE_N +
                           (UNITS > 1 ? LANE / 16 * 8 : 0) + LANE % 8;
    UNROLL for (i32 across = 0; across < TAPS_ACROSS; across++) {
      u32 shift = across + (SIDE == 1 ? LANE / 8 % 2 : PHASE_X);
      u32 slot = (kRepeated ? shift : EVEN_FIRST(shift)) + LANE % (8 * SIDE);
      u32x4 a[LINES];
      UNROLL for (i32 line = 0; line < LINES; line++) a[line] = Operand::rounded(load_matrices(pixels + slot + line * PITCH));
      UNROLL for (i32 down = 0; down < TAPS_DOWN; down++) {
        UNROLL for (i32 unit = 0; unit < UNITS; unit += 2) {
          const u32x4* row = weights + (down * TAPS_ACROSS + across) * 2 * TILE_N + unit * 8;
          u32x4 b = Operand::rounded(UNITS > 1 ? load_matrices(row) : load_two_matrices(row));
          UNROLL for (i32 line = 0; line < DOWN; line++) {
            Operand::multiply(acc[line][unit], a[line * SPACING + down], b.x, b.y);
            if (UNITS > 1) Operand::multiply(acc[line][(unit + 1) % UNITS], a[line * SPACING + down], b.z, b.w);
          }
        }
      }
    }
  };

  // Two lines of two pixels at a time, all finished before any is stored, so that their loads are
  // shared and in flight together. The epilogue may be long, so the accumulators shift up to it.
  const auto finish = [&](auto is_whole, const Place& to) {
    const auto is_inside = [&](idx y, idx x) { return is_whole.value || (y < ${height} && x < ${width}); };
    const idx batch = to.batch, image = to.image, tile = to.tile;
    constexpr i32 kWindow = POOLED * POOLED;
    constexpr i32 kApart = SIDE == 1 ? 1 : 16;  // A lane's two pixels of a line.
    ${unroll_epilogue} for (i32 line = 0; line < DOWN; line += 2) {
      const idx top = to.y + FIRST_LINE + line * SIDE, leftmost = to.x + LANE / 4 * 2 + PHASE_X;
      if (!is_inside(top, leftmost)) return;
      Row places[4 / kWindow];
      ${Result} results[4 / kWindow][LANE_VECS][LANE_COLUMNS] = {};
      UNROLL for (i32 pixel = 0; pixel < 4 / kWindow; pixel++) {
        idx y = top + pixel / 2 * SIDE, x = leftmost + pixel % 2 * kApart;
        if (!is_whole.value) y = min(y, ${height} - 1), x = min(x, ${width} - 1);
        Row& at = places[pixel];
        ${locate}
        UNROLL for (i32 q = 0; q < LANE_VECS; q++) {
          ${T} sum[kWindow * LANE_COLUMNS];
          UNROLL for (i32 i = 0; i < kWindow * LANE_COLUMNS; i++) {
            i32 position = pixel + i / LANE_COLUMNS, column = q * LANE_COLUMNS + i % LANE_COLUMNS;
            sum[i] = element_of(acc[position / 2][column / 2], position % 2 * 2 + column % 2);
          }
          i32 n_vec = q * 4 + LANE % 4;
          auto& result = results[pixel][q];
          ${epilogue_values}
        }
      }
      UNROLL for (i32 i = 0; i < 4 / kWindow * LANE_VECS; i++) {
        i32 pixel = i / LANE_VECS, n_vec = i % LANE_VECS * 4 + LANE % 4;
        const Row& at = places[pixel];
        const auto& result = results[pixel][i % LANE_VECS];
        if (is_inside(top + pixel / 2 * SIDE, leftmost + pixel % 2 * kApart)) ${epilogue_store}
      }
      UNROLL for (i32 i = 0; i < (DOWN - 2) * UNITS; i++) acc[i / UNITS][i % UNITS] = acc[i / UNITS + 2][i % UNITS];
    }
  };

  // In each loop, only `stage` changes from one fetch to the next, so the addresses of a tile's
  // pixels are worked out once.
  constexpr Constant<SIDE == 2> kFirstKind;
  constexpr Constant<false> kPlain;
  i32 buffer = 0;
  idx number = idx(GROUP);
  Place here = place_of(number);
  if (!${has_weights}) follow_earlier_kernels();
  fetch(kFirstKind, buffer, here, 0, true);
  NO_UNROLL for (bool is_first = true;; is_first = false) {
    number += gridDim.x;
    const bool has_next = IS_PERSISTENT && number < ${tiles};
    const Place current = here;
    const auto run = [&](auto kind, idx count, bool is_last) {
      NO_UNROLL for (idx stage = 0; stage < count; stage++) {
        await_copies<0>();
        barrier();
        if (STAGES == 1) multiply(kind, buffer, stage);
        if (STAGES == 1 && (stage + 1 < count || !is_last)) barrier();
        const i32 other = (buffer + 1) % STAGES;
        if (stage + 1 < count) {
          // Without cp.async, the vectors on their way need the registers that addresses would hold.
          fetch(kind, other, HAS_ASYNC_COPY ? current : place_of(pinned(number - gridDim.x)), stage + 1, is_first);
        } else if (!is_last) {
          fetch(kPlain, other, place_of(pinned(number - gridDim.x)), 0, is_first);
        } else if (has_next) {
          fetch(kFirstKind, other, here = place_of(pinned(number)), 0, false);
        }
        if (STAGES > 1) multiply(kind, buffer, stage);
        buffer = other;
      }
    };
    UNROLL for (i32 i = 0; i < DOWN * UNITS; i++) acc[i / UNITS][i % UNITS] = {};
    if constexpr (SIDE == 2) run(kFirstKind, REPEATED_STAGES, ${plain_stages} == 0);
    run(kPlain, ${plain_stages}, true);
    // Without a branch round each store, a ReLU becomes a part of the conversion before it.
    if (IS_PERSISTENT && !${epilogue_is_long} && current.y + HEIGHT <= ${height} && current.x + WIDTH <= ${width}) {
      finish(Constant<true>(), current);
    } else {
      finish(Constant<false>(), current);
    }
    if (!has_next) return;
  }
}
