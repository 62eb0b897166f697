// A GEMM on NVIDIA's tensor cores. It is CUDA C++ alone.
//
// The operands pass through a ring of stages in shared memory, four vectors of K each. While the warps
// multiply one stage, the next ones are on their way. A vector that lies in memory
// as it is needed goes there by cp.async. One that must be computed, and on sm_75 every one, is held
// in registers during the multiplication and stored after it.
#define THREADS ${threads}
#define WARPS (THREADS / 32)
#define TILE_M ${tile_m}
#define TILE_N ${tile_n}
#define TILE_K ${tile_k}
#define STAGES (HAS_ASYNC_COPY ? ${stages} : 2)
#define WINDOW ${window}

#include "mma_operands.k"
#define K_VECS 4
// `ldmatrix` can transpose only elements of 16 bits, so wider ones are staged along K on both sides.
#define RIGHT_ALONG_K (VECTOR == 4)
#define RIGHT_VECS (K_VECS * TILE_N)
#define N_VECS (TILE_N / 8)
#define LEFT_LOADS (TILE_M * K_VECS / THREADS)
#define FETCHED_ROW(i) ((THREAD + i * THREADS) / K_VECS)
#define RIGHT_LOADS ((RIGHT_VECS + THREADS - 1) / THREADS)
// A warp owns DOWN x ACROSS units of 16 x 8 accumulators.
#define WARPS_ACROSS ${warps_across}
#define DOWN (TILE_M / 16 / (WARPS / WARPS_ACROSS))
#define ACROSS (N_VECS / WARPS_ACROSS)
#define N_VEC4S (ACROSS * 2)
#define LANE_VEC4S ((ACROSS + WINDOW - 1) / WINDOW)
#define IN_FLIGHT (${epilogue_is_long} ? 1 : LANE_VEC4S > 4 ? (LANE_VEC4S + 1) / 2 : LANE_VEC4S)

struct Row { idx axis[${row_axes}]; };
struct Stage {
  u32x4 left[TILE_M * K_VECS];
  u32x4 right[RIGHT_VECS];
};
union Memory {
  Stage stages[STAGES];
  // Afterwards. With an odd number of units to a row, four rows of a unit cover all the banks.
  ${T}x4 acc[WARPS][16][(ACROSS | 1) * 2];
};
SHARED Memory memory;

EAGER_KERNEL(THREADS, 1) {
  #include "gemm_place.k"
  #include "gemm_fetched_rows.k"

  const auto left_slot = [](Stage& stage, i32 i) {
    return &stage.left[swizzled<K_VECS>(THREAD / K_VECS, THREAD % K_VECS) + i * THREADS];
  };
  const auto right_slot = [](Stage& stage, i32 i) {
    i32 item = THREAD + i * THREADS;
    if (RIGHT_ALONG_K) return &stage.right[swizzled<K_VECS>(item % TILE_N, item / TILE_N)];
    return &stage.right[swizzled<N_VECS>(item / N_VECS, item % N_VECS)];
  };
  const auto has_right = [](i32 i) {
    return (i + 1) * THREADS <= RIGHT_VECS || THREAD + i * THREADS < RIGHT_VECS;
  };

  // Past the end of K it fetches zeros, so the main loop needs no branch.
  Transfer left_transfers[LEFT_LOADS], right_transfers[RIGHT_LOADS];
  const auto start_left = [&](Stage& stage, idx first_k) {
    UNROLL for (i32 i = 0; i < LEFT_LOADS; i++) {
      Vector left;
      Row at = fetched_rows[i];
      idx k_vec = first_k / VECTOR + THREAD % K_VECS;
      bool is_inside = k_vec < ${k} / VECTOR;
      ${load_left}
      left_transfers[i].start<${left_is_reread}>(left_slot(stage, i), left);
    }
  };
  const auto start_right = [&](Stage& stage, idx first_k) {
    UNROLL for (i32 i = 0; i < RIGHT_LOADS; i++) {
      if (!has_right(i)) continue;
      Vector right;
      i32 item = THREAD + i * THREADS, n_vec = item % N_VECS, column = item % TILE_N;
      idx k = first_k + item / N_VECS, k_vec = first_k / VECTOR + item / TILE_N;
      bool is_inside = RIGHT_ALONG_K ? k_vec < ${k} / VECTOR : k < ${k};
      ${load_right}
      right_transfers[i].start<false>(right_slot(stage, i), right);
    }
  };
  const auto finish_left = [&](Stage& stage) {
    UNROLL for (i32 i = 0; i < LEFT_LOADS; i++) left_transfers[i].finish(left_slot(stage, i));
  };
  const auto finish_right = [&](Stage& stage) {
    UNROLL for (i32 i = 0; i < RIGHT_LOADS; i++) {
      if (has_right(i)) right_transfers[i].finish(right_slot(stage, i));
    }
  };

  // Weights set out while the kernel before this one still runs. They join the first batch of copies.
  if (${has_weights}) {
    NO_UNROLL for (i32 i = 0; i < STAGES - 1; i++) {
      start_right(memory.stages[i], i * TILE_K);
      finish_right(memory.stages[i]);
    }
  }
  follow_earlier_kernels();
  NO_UNROLL for (i32 i = 0; i < STAGES - 1; i++) {
    start_left(memory.stages[i], i * TILE_K);
    if (!${has_weights}) start_right(memory.stages[i], i * TILE_K);
    commit_copies();
    finish_left(memory.stages[i]);
    if (!${has_weights}) finish_right(memory.stages[i]);
  }

  const i32 own_row = SUBGROUP / WARPS_ACROSS * DOWN * 16;
  const i32 own_vec = SUBGROUP % WARPS_ACROSS * ACROSS;
  ${T}x4 acc[DOWN][ACROSS];
  UNROLL for (i32 i = 0; i < DOWN * ACROSS; i++) acc[i / ACROSS][i % ACROSS] = ${T}x4(0, 0, 0, 0);

  i32 current = 0, spent = STAGES - 1;
  NO_UNROLL for (idx first_k = 0; first_k < ${k}; first_k += TILE_K) {
    // Past this barrier the current stage has landed, and no warp still reads the one before it.
    await_copies<STAGES - 2>();
    barrier();
    const Stage& stage = memory.stages[current];
    u32x4 a[DOWN][2];
    UNROLL for (i32 i = 0; i < DOWN * 2; i++) {
      i32 slot = swizzled<K_VECS>(own_row + LANE % 16, i % 2 * 2 + LANE / 16);
      a[i / 2][i % 2] = Operand::rounded(load_matrices(&stage.left[slot + i / 2 * 16 * K_VECS]));
    }
    start_left(memory.stages[spent], first_k + (STAGES - 1) * TILE_K);
    start_right(memory.stages[spent], first_k + (STAGES - 1) * TILE_K);
    commit_copies();
    UNROLL for (i32 x = 0; x < ACROSS; x++) {
      u32x4 b = Operand::rounded(
          RIGHT_ALONG_K ? load_matrices(&stage.right[swizzled<K_VECS>((own_vec + x) * 8 + LANE % 8, LANE / 8)])
                        : load_matrices_transposed(&stage.right[swizzled<N_VECS>(LANE, own_vec + x)]));
      UNROLL for (i32 y = 0; y < DOWN; y++) Operand::multiply(acc[y][x], a[y][0], b.x, b.y);
      UNROLL for (i32 y = 0; y < DOWN; y++) Operand::multiply(acc[y][x], a[y][1], b.z, b.w);
    }
    finish_left(memory.stages[spent]);
    finish_right(memory.stages[spent]);
    spent = current;
    current = current + 1 == STAGES ? 0 : current + 1;
  }
  await_copies<0>();
  barrier();

  // A lane holds pairs of accumulators from scattered rows. Each warp turns 16 rows at a time into
  // vec4s that lie side by side. The epilogue may be long, so the accumulators shift up to one copy
  // of it.
  auto& staged = memory.acc[SUBGROUP];
  NO_UNROLL for (i32 y = 0; y < DOWN; y++) {
    const idx top = first_row + own_row + y * 16;
    if (top >= ${m}) return;
    const i32 items = i32(${m} - top < 16 ? ${m} - top : 16) / WINDOW * N_VEC4S;
    __syncwarp();
    UNROLL for (i32 x = 0; x < ACROSS; x++) {
      store_pair(staged[LANE / 4], x * 4 + LANE % 4, acc[0][x].x, acc[0][x].y);
      store_pair(staged[LANE / 4 + 8], x * 4 + LANE % 4, acc[0][x].z, acc[0][x].w);
      UNROLL for (i32 i = 1; i < DOWN; i++) acc[i - 1][x] = acc[i][x];
    }
    __syncwarp();

    // Few warps fit beside these accumulators, too few to hide the wait for a bias or a residual. So
    // a lane finishes several vec4s, with all their loads in flight, before it stores one.
    NO_UNROLL for (i32 first = LANE; first < items; first += IN_FLIGHT * 32) {
      Row places[IN_FLIGHT];
      ${Result} results[IN_FLIGHT][4] = {};
      UNROLL for (i32 i = 0; i < IN_FLIGHT; i++) {
        u32 item = min(first + i * 32, items - 1);
        i32 r = item / N_VEC4S * WINDOW;
        i32 n_vec = own_vec * 2 + item % N_VEC4S;
        idx row = top + r;
        Row& at = places[i];
        ${locate}
        ${T} sum[WINDOW * 4];
        UNROLL for (i32 position = 0; position < WINDOW; position++) {
          ${T}x4 sum4 = staged[r + position][item % N_VEC4S];
          #include "gemm_unpack_sums.k"
        }
        auto& result = results[i];
        ${epilogue_values}
      }
      UNROLL for (i32 i = 0; i < IN_FLIGHT; i++) {
        i32 n_vec = own_vec * 2 + u32(first + i * 32) % N_VEC4S;
        const Row& at = places[i];
        const auto& result = results[i];
        if (first + i * 32 < items) ${epilogue_store}
      }
    }
  }
}
