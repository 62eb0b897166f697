// Attention on NVIDIA's tensor cores: 16-bit operands, float32 scores and accumulators. It is CUDA
// C++ alone.
//
// A warp owns 16 queries, and meets 64 keys at a time. Their scores never leave its registers: the
// accumulators of one instruction are laid out as the left operand of the next. The values arrive
// while the scores are computed, and the next keys during the rest. A warp skips that rest if a mask
// leaves the keys without any weight.
#define THREADS 128
#define TILE_M 64
#define KEYS 64
#define K_VECS 8
#define LEFT_LOADS (TILE_M * K_VECS / THREADS)
#define FETCHED_ROW(i) ((THREAD + i * THREADS) / K_VECS)
#define UNITS (${tile_n} / 8)
#define HAS_WHOLE_TILES ${has_whole_tiles}

struct Row { idx axis[${row_axes}]; };
struct Stage {
  u32x4 queries[TILE_M * K_VECS];
  u32x4 keys[KEYS * K_VECS];
  u32x4 values[KEYS * UNITS];
};
union Memory {
  Stage stage;
  f32x4 acc[THREADS / 32][16][(UNITS | 1) * 2];  // Afterwards, as in gemm_mma.k.
};
SHARED Memory memory;

#include "attention_softmax.k"
#include "mma_operands.k"

// Element j of a lane's pair in the upper or the lower half of a unit.
inline f32& element(f32x4& unit, i32 half, i32 j) {
  return half == 0 ? (j == 0 ? unit.x : unit.y) : (j == 0 ? unit.z : unit.w);
}

BOUNDED_KERNEL(THREADS, 1) {
  #include "gemm_place.k"
  #include "gemm_fetched_rows.k"

  Stage& stage = memory.stage;
  const i32 own_row = SUBGROUP * 16;
  // Four neighbouring lanes share two rows.
  Row own_rows[2];
  UNROLL for (i32 half = 0; half < 2; half++) {
    idx row = first_row + own_row + LANE / 4 + 8 * half;
    row = row < ${m} ? row : ${m} - 1;
    Row& at = own_rows[half];
    ${locate}
  }
  f32 greatests[2] = {LOWEST, LOWEST};
  f32 totals[2] = {0.0f, 0.0f};
  f32x4 acc[UNITS];
  UNROLL for (i32 x = 0; x < UNITS; x++) acc[x] = f32x4(0, 0, 0, 0);

  // Queries of up to 64 channels stay where they are.
  const auto fetch_keys = [&](idx first_key, idx first_vec, bool with_queries) {
    idx k_vec = first_vec + THREAD % K_VECS;
    UNROLL for (i32 i = 0; i < LEFT_LOADS; i++) {
      i32 slot = swizzled<K_VECS>(THREAD / K_VECS, THREAD % K_VECS) + i * THREADS;
      if (with_queries || ${channel_vecs} > K_VECS) {
        Vector left;
        Row at = fetched_rows[i];
        bool is_inside = k_vec < ${channel_vecs};
        ${load_query}
        send<true>(&stage.queries[slot], left);
      }
      Vector right;
      idx key = first_key + (THREAD + i * THREADS) / K_VECS;
      bool is_inside = k_vec < ${channel_vecs} && key < ${keys};
      ${load_key}
      send<false>(&stage.keys[slot], right);
    }
    commit_copies();
  };
  const auto fetch_values = [&](idx first_key) {
    NO_UNROLL for (i32 item = THREAD; item < KEYS * UNITS; item += THREADS) {
      Vector right;
      i32 n_vec = item % UNITS;
      idx k = first_key + item / UNITS;
      bool is_inside = k < ${keys};
      ${load_right}
      send<false>(&stage.values[swizzled<UNITS>(item / UNITS, n_vec)], right);
    }
    commit_copies();
  };
  // Afterwards all that was fetched has landed, and every warp is done with what it read before.
  const auto meet = [] {
    await_copies<0>();
    barrier();
  };

  fetch_keys(0, 0, true);
  NO_UNROLL for (i32 pass = 0; pass < PASSES; pass++) {
    NO_UNROLL for (idx first_key = 0; first_key < ${keys}; first_key += KEYS) {
      meet();
      if (pass == PASSES - 1) fetch_values(first_key);
      f32x4 scores[KEYS / 8];
      UNROLL for (i32 u = 0; u < KEYS / 8; u++) scores[u] = f32x4(0, 0, 0, 0);
      NO_UNROLL for (idx first_vec = 0; first_vec < ${channel_vecs}; first_vec += K_VECS) {
        if (first_vec > 0) {
          barrier();
          fetch_keys(first_key, first_vec, true);
          meet();
        }
        UNROLL for (i32 p = 0; p < K_VECS; p += 4) {
          if (first_vec + p >= ${channel_vecs}) continue;
          u32x4 a[2];
          UNROLL for (i32 i = 0; i < 2; i++) {
            a[i] = load_matrices(&stage.queries[swizzled<K_VECS>(own_row + LANE % 16, p + 2 * i + LANE / 16)]);
          }
          UNROLL for (i32 u = 0; u < KEYS / 8; u++) {
            u32x4 b = load_matrices(&stage.keys[swizzled<K_VECS>(8 * u + LANE % 8, p + LANE / 8)]);
            Operand::multiply(scores[u], a[0], b.x, b.y);
            Operand::multiply(scores[u], a[1], b.z, b.w);
          }
        }
      }

      // A key past the end repeats the last, so that no load of a mask needs a branch.
      f32 peaks[2] = {LOWEST, LOWEST};
      UNROLL for (i32 i = 0; i < KEYS / 2; i++) {
        const i32 half = i / 2 % 2;
        const Row& at = own_rows[half];
        const idx own_key = first_key + i / 4 * 8 + LANE % 4 * 2 + i % 2;
        const idx key = HAS_WHOLE_TILES ? own_key : min(own_key, ${keys} - 1);
        f32 similarity = element(scores[i / 4], half, i % 2);
        f32 result[1];
        ${score}
        if (!HAS_WHOLE_TILES && own_key >= ${keys}) result[0] = LOWEST;
        element(scores[i / 4], half, i % 2) = result[0];
        peaks[half] = max_or_nan(peaks[half], result[0]);
      }
      meet();
      const bool has_more = first_key + KEYS < ${keys};
      if (has_more || pass < PASSES - 1) fetch_keys(has_more ? first_key + KEYS : 0, 0, false);

      const bool is_masked = PASSES == 1 && __all_sync(0xffffffffu, has_no_weight(peaks[0], greatests[0]) &&
                                                                       has_no_weight(peaks[1], greatests[1]));

      UNROLL for (i32 half = 0; half < 2 && !is_masked; half++) {
        const Row& at = own_rows[half];
        f32 peak = max_or_nan(peaks[half], greatests[half]);
        f32& greatest = greatests[half];
        f32& total = totals[half];
        if (pass == 0) {
          UNROLL for (i32 mask = 1; mask < 4; mask *= 2) peak = max_or_nan(peak, shuffle_xor(peak, mask));
          f32 shrink = relative(greatest, peak);
          greatest = peak;
          total *= shrink;
          UNROLL for (i32 i = 0; i < 2 * UNITS; i++) {
            if (PASSES == 1) element(acc[i / 2], half, i % 2) *= shrink;
          }
        }
        UNROLL for (i32 i = 0; i < KEYS / 4; i++) {
          idx key = first_key + i / 2 * 8 + LANE % 4 * 2 + i % 2;
          f32 score = element(scores[i / 2], half, i % 2);
          #include "attention_weight.k"
          element(scores[i / 2], half, i % 2) = result[0];
        }
      }
      if (pass < PASSES - 1 || is_masked) continue;

      UNROLL for (i32 first = 0; first < KEYS; first += 32) {
        u32x4 a[2];
        UNROLL for (i32 i = 0; i < 2; i++) {
          f32x4 low = scores[first / 8 + 2 * i], high = scores[first / 8 + 2 * i + 1];
          Vector weights;
          set_vector(weights, low.x, low.y, low.z, low.w, high.x, high.y, high.z, high.w);
          a[i] = weights.computed();
        }
        UNROLL for (i32 x = 0; x < UNITS; x++) {
          u32x4 b = load_matrices_transposed(&stage.values[swizzled<UNITS>(first + LANE, x)]);
          Operand::multiply(acc[x], a[0], b.x, b.y);
          Operand::multiply(acc[x], a[1], b.z, b.w);
        }
      }
    }
    UNROLL for (i32 i = 0; i < 4; i++) {
      if (pass == 0) totals[i / 2] += shuffle_xor(totals[i / 2], 1 + i % 2);
    }
  }
  meet();

  auto& staged = memory.acc[SUBGROUP];
  UNROLL for (i32 half = 0; half < 2; half++) {
    f32 share = share_of(totals[half]);
    UNROLL for (i32 x = 0; x < UNITS; x++) {
      store_pair(staged[LANE / 4 + 8 * half], x * 4 + LANE % 4, element(acc[x], half, 0) * share,
                 element(acc[x], half, 1) * share);
    }
  }
  __syncwarp();
  NO_UNROLL for (i32 item = LANE; item < 16 * 2 * UNITS; item += 32) {
    i32 n_vec = item % (2 * UNITS);
    idx row = first_row + own_row + item / (2 * UNITS);
    if (row >= ${m}) return;
    Row at;
    ${locate}
    f32x4 sum4 = staged[item / (2 * UNITS)][n_vec];
    f32 sum[4] = {sum4.x, sum4.y, sum4.z, sum4.w};
    ${Result} result[4] = {};
    ${epilogue_values}
    ${epilogue_store}
  }
}
