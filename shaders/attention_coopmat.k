// Attention on cooperative matrices: float16 operands, float32 scores and accumulators.
//
// A subgroup owns M queries, and meets 32 keys at a time. Which lane holds which element of a unit is
// the driver's secret, so each product passes through the subgroup's own part of shared memory. There
// SHARERS lanes share a query. They turn its scores into weights, and keep its accumulators.
#define THREADS ${threads}
#define TILE_M ${tile_m}
#define TILE_N ${tile_n}
#include "coopmat.k"
#define KEYS 32
#define K_VECS 8
#define LEFT_LOADS (TILE_M * K_VECS / THREADS)
#define FETCHED_ROW(i) ((THREAD + i * THREADS) / K_VECS)
#define SHARERS (THREADS / TILE_M)
#define OWN_KEYS (KEYS / SHARERS)
#define OWN_VEC4S (OWN_KEYS / 4)  // Of every 32 columns.
// Queries; then keys, or later the values of each column; then 32 numbers for each query. Odd strides
// spread eight rows over all the banks.
#define STRIDE (K_VECS + 1)
#define VALUE_STRIDE (KEYS / 8 + 1)
#define OWN_STRIDE (KEYS / 4 + 1)
#define FIRST_RIGHT (TILE_M * STRIDE)
#define FIRST_OWN (FIRST_RIGHT + (KEYS * STRIDE > TILE_N * VALUE_STRIDE ? KEYS * STRIDE : TILE_N * VALUE_STRIDE))

SHARED u32x4 memory[FIRST_OWN + TILE_M * OWN_STRIDE];

struct Row { idx axis[${row_axes}]; };
#include "attention_softmax.k"

KERNEL(THREADS) {
  #include "gemm_place.k"
  #include "gemm_fetched_rows.k"

  i32 own_row = SUBGROUP * M + LANE / SHARERS, member = LANE % SHARERS;
  i32 own_units = FIRST_OWN + SUBGROUP * M * OWN_STRIDE, own_line = FIRST_OWN + own_row * OWN_STRIDE;
  Row at;
  {
    idx row = min(first_row + own_row, ${m} - 1);
    ${locate}
  }
  f32 greatest = LOWEST, total = 0.0f;
  f32x4 acc[TILE_N / 32 * OWN_VEC4S];
  UNROLL for (i32 i = 0; i < TILE_N / 32 * OWN_VEC4S; i++) acc[i] = f32x4(0.0f);

  NO_UNROLL for (i32 pass = 0; pass < PASSES; pass++) {
    NO_UNROLL for (idx first_key = 0; first_key < ${keys}; first_key += KEYS) {
      SumUnit similarities[KEYS / N];
      UNROLL for (i32 u = 0; u < KEYS / N; u++) similarities[u] = NO_SUMS;
      NO_UNROLL for (idx first_vec = 0; first_vec < ${channel_vecs}; first_vec += K_VECS) {
        idx k_vec = first_vec + THREAD % K_VECS;
        barrier();
        // Queries of up to 64 channels stay where they are.
        if (first_key == 0 || ${channel_vecs} > K_VECS) {
          ${unroll_stage} for (i32 i = 0; i < LEFT_LOADS; i++) {
            Vector left = ZEROS;
            Row at = fetched_rows[i];
            bool is_inside = k_vec < ${channel_vecs};
            ${load_query}
            memory[FETCHED_ROW(i) * STRIDE + THREAD % K_VECS] = left;
          }
        }
        ${unroll_stage} for (i32 i = 0; i < KEYS * K_VECS / THREADS; i++) {
          Vector right = ZEROS;
          idx key = first_key + FETCHED_ROW(i);
          bool is_inside = k_vec < ${channel_vecs} && key < ${keys};
          ${load_key}
          memory[FIRST_RIGHT + FETCHED_ROW(i) * STRIDE + THREAD % K_VECS] = right;
        }
        barrier();
        ${unroll_steps} for (i32 p = 0; p < K_VECS; p += K / 8) {
          if (first_vec + p >= ${channel_vecs}) continue;
          LeftUnit a;
          coopMatLoad(a, memory, SUBGROUP * M * STRIDE + p, STRIDE, ROW_MAJOR);
          UNROLL for (i32 u = 0; u < KEYS / N; u++) {
            RightUnit b;
            coopMatLoad(b, memory, FIRST_RIGHT + u * N * STRIDE + p, STRIDE, COLUMN_MAJOR);
            similarities[u] = coopMatMulAdd(a, b, similarities[u]);
          }
        }
      }
      UNROLL for (i32 u = 0; u < KEYS / N; u++) {
        coopMatStore(similarities[u], memory, own_units + u * N / 4, OWN_STRIDE, ROW_MAJOR);
      }
      barrier();
      if (pass == PASSES - 1) {
        NO_UNROLL for (i32 item = THREAD; item < KEYS / 8 * TILE_N; item += THREADS) {
          Vector right = ZEROS;
          i32 column = item % TILE_N;
          idx k_vec = first_key / 8 + item / TILE_N;
          bool is_inside = k_vec < ${k} / 8;
          ${load_right}
          memory[FIRST_RIGHT + column * VALUE_STRIDE + item / TILE_N] = right;
        }
      }

      f32 scores[OWN_KEYS];
      f32 peak = greatest;
      ${unroll_stage} for (i32 i = 0; i < OWN_KEYS; i++) {
        idx key = first_key + member * OWN_KEYS + i;
        f32 similarity = f32_of_bits(memory[own_line + member * OWN_VEC4S + i / 4][i % 4]);
        f32 result[1] = {LOWEST};
        if (key < ${keys}) ${score}
        scores[i] = result[0];
        peak = max_f32(peak, result[0]);
      }
      if (pass == 0) {
        UNROLL for (i32 mask = 1; mask < SHARERS; mask *= 2) peak = max_f32(peak, shuffle_xor(peak, mask));
        f32 shrink = relative(greatest, peak);
        greatest = peak;
        total *= shrink;
        UNROLL for (i32 i = 0; i < TILE_N / 32 * OWN_VEC4S; i++) {
          if (PASSES == 1) acc[i] *= shrink;
        }
      }
      ${unroll_stage} for (i32 i = 0; i < OWN_KEYS; i++) {
        idx key = first_key + member * OWN_KEYS + i;
        f32 score = scores[i];
        #include "attention_weight.k"
        scores[i] = result[0];
      }
      if (pass < PASSES - 1) continue;

      subgroup_barrier();
      UNROLL for (i32 i = 0; i < OWN_KEYS; i += 8) {
        set_vector(memory[own_line + (member * OWN_KEYS + i) / 8], scores[i], scores[i + 1], scores[i + 2],
                   scores[i + 3], scores[i + 4], scores[i + 5], scores[i + 6], scores[i + 7]);
      }
      barrier();
      SumUnit products[TILE_N / N];
      UNROLL for (i32 u = 0; u < TILE_N / N; u++) products[u] = NO_SUMS;
      ${unroll_steps} for (i32 p = 0; p < KEYS / 8; p += K / 8) {
        LeftUnit a;
        coopMatLoad(a, memory, own_units + p, OWN_STRIDE, ROW_MAJOR);
        UNROLL for (i32 u = 0; u < TILE_N / N; u++) {
          RightUnit b;
          coopMatLoad(b, memory, FIRST_RIGHT + u * N * VALUE_STRIDE + p, VALUE_STRIDE, COLUMN_MAJOR);
          products[u] = coopMatMulAdd(a, b, products[u]);
        }
      }
      UNROLL for (i32 round = 0; round < TILE_N / 32; round++) {
        i32 part = TRIP(round, TILE_N / 32);
        subgroup_barrier();
        UNROLL for (i32 u = 0; u < 32 / N; u++) {
          coopMatStore(products[part * 32 / N + u], memory, own_units + u * N / 4, OWN_STRIDE, ROW_MAJOR);
        }
        subgroup_barrier();
        UNROLL for (i32 i = 0; i < OWN_VEC4S; i++) {
          acc[part * OWN_VEC4S + i] += f32_of_bits(memory[own_line + member * OWN_VEC4S + i]);
        }
      }
    }
    UNROLL for (i32 mask = 1; mask < SHARERS; mask *= 2) {
      if (pass == 0) total += shuffle_xor(total, mask);
    }
  }
  if (first_row + own_row >= ${m}) return;

  // The epilogue may be long, so it is written once, and the accumulators shift up to it.
  f32 share = share_of(total);
  NO_UNROLL for (i32 item = 0; item < TILE_N / 32 * OWN_VEC4S; item++) {
    i32 n_vec4 = item / OWN_VEC4S * 8 + member * OWN_VEC4S + item % OWN_VEC4S;
    f32 sum[4] = {acc[0].x * share, acc[0].y * share, acc[0].z * share, acc[0].w * share};
    ${epilogue}
    UNROLL for (i32 i = 1; i < TILE_N / 32 * OWN_VEC4S; i++) acc[i - 1] = acc[i];
  }
}
