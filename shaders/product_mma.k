// A product on NVIDIA's tensor cores: float16 operands, float32 sums. It is CUDA C++ alone.
//
// The operands pass through a ring of stages in shared memory, 32 steps of the depth each. While the
// warps multiply one stage, the next ones are on their way. A pack of eight elements that lies in
// memory as it is needed goes there by cp.async. One that must be computed, and on sm_75 every one,
// is held in registers during the multiplication and stored after it.
#define THREADS ${threads}
#define WARPS (THREADS / 32)
#define ROWS ${tile_rows}
#define COLUMNS ${tile_columns}
#define DEPTH ${tile_depth}
#define STAGES (HAS_ASYNC_COPY ? ${stages} : 2)
#define WINDOW ${window}

#define PACKS (DEPTH / 8)
#define COLUMN_PACKS (COLUMNS / 8)
#define LEFT_LOADS (ROWS * PACKS / THREADS)
#define FETCHED_ROW(i) ((THREAD + i * THREADS) / PACKS)
#define RIGHT_LOADS ((DEPTH * COLUMN_PACKS + THREADS - 1) / THREADS)
// A warp owns DOWN x ACROSS units of 16 x 8 sums.
#define WARPS_ACROSS ${warps_across}
#define DOWN (ROWS / 16 / (WARPS / WARPS_ACROSS))
#define ACROSS (COLUMN_PACKS / WARPS_ACROSS)
#define QUADS (ACROSS * 2)
#define LANE_QUADS ((ACROSS + WINDOW - 1) / WINDOW)
#define TOGETHER (${finish_is_long} ? 1 : LANE_QUADS > 4 ? (LANE_QUADS + 1) / 2 : LANE_QUADS)

struct Row { idx axis[${row_axes}]; };
struct Stage {
  u32x4 left[ROWS * PACKS];
  u32x4 right[DEPTH * COLUMN_PACKS];
};
union Memory {
  Stage stages[STAGES];
  // Afterwards. With an odd number of units to a row, four rows of a unit cover all the banks.
  f32x4 sums[WARPS][16][(ACROSS | 1) * 2];
};
SHARED Memory memory;
static_assert(DEPTH == 32, "a lane names one step of the right side");

MATRIX_KERNEL(THREADS) {
  #include "product_place.k"
  #include "product_fetched_rows.k"

  const auto left_slot = [](Stage& stage, i32 i) {
    return &stage.left[swizzled<PACKS>(THREAD / PACKS, THREAD % PACKS) + i * THREADS];
  };
  const auto right_slot = [](Stage& stage, i32 i) {
    i32 item = THREAD + i * THREADS;
    return &stage.right[swizzled<COLUMN_PACKS>(item / COLUMN_PACKS, item % COLUMN_PACKS)];
  };
  const auto has_right = [](i32 i) {
    return (i + 1) * THREADS <= DEPTH * COLUMN_PACKS || THREAD + i * THREADS < DEPTH * COLUMN_PACKS;
  };

  // Past the end of the depth it fetches zeros, so the main loop needs no branch.
  Transfer left_transfers[LEFT_LOADS], right_transfers[RIGHT_LOADS];
  const auto start_fetch = [&](Stage& stage, idx first_k) {
    UNROLL for (i32 i = 0; i < LEFT_LOADS; i++) {
      Pack left;
      Row at = fetched_rows[i];
      idx pack = first_k / 8 + THREAD % PACKS;
      bool is_inside = pack < ${depth} / 8;
      ${load_left}
      left_transfers[i].start<${left_is_reread}>(left_slot(stage, i), left);
    }
    UNROLL for (i32 i = 0; i < RIGHT_LOADS; i++) {
      if (!has_right(i)) continue;
      Pack right;
      i32 column_pack = (THREAD + i * THREADS) % COLUMN_PACKS;
      idx k = first_k + (THREAD + i * THREADS) / COLUMN_PACKS;
      bool is_inside = k < ${depth};
      ${load_right}
      right_transfers[i].start<false>(right_slot(stage, i), right);
    }
    commit_copies();
  };
  const auto finish_fetch = [&](Stage& stage) {
    UNROLL for (i32 i = 0; i < LEFT_LOADS; i++) left_transfers[i].finish(left_slot(stage, i));
    UNROLL for (i32 i = 0; i < RIGHT_LOADS; i++) {
      if (has_right(i)) right_transfers[i].finish(right_slot(stage, i));
    }
  };

  NO_UNROLL for (i32 i = 0; i < STAGES - 1; i++) {
    start_fetch(memory.stages[i], i * DEPTH);
    finish_fetch(memory.stages[i]);
  }

  const i32 own_row = SUBGROUP / WARPS_ACROSS * DOWN * 16;
  const i32 own_pack = SUBGROUP % WARPS_ACROSS * ACROSS;
  f32x4 sums[DOWN][ACROSS];
  UNROLL for (i32 i = 0; i < DOWN * ACROSS; i++) sums[i / ACROSS][i % ACROSS] = f32x4(0, 0, 0, 0);

  i32 current = 0, spent = STAGES - 1;
  NO_UNROLL for (idx first_k = 0; first_k < ${depth}; first_k += DEPTH) {
    // Past this barrier the current stage has landed, and no warp still reads the one before it.
    await_copies<STAGES - 2>();
    barrier();
    const Stage& stage = memory.stages[current];
    u32x4 a[DOWN][2];
    UNROLL for (i32 i = 0; i < DOWN * 2; i++) {
      i32 slot = swizzled<PACKS>(own_row + LANE % 16, i % 2 * 2 + LANE / 16);
      a[i / 2][i % 2] = load_matrices(&stage.left[slot + i / 2 * 16 * PACKS]);
    }
    start_fetch(memory.stages[spent], first_k + (STAGES - 1) * DEPTH);
    UNROLL for (i32 x = 0; x < ACROSS; x++) {
      u32x4 b = load_matrices_transposed(&stage.right[swizzled<COLUMN_PACKS>(LANE, own_pack + x)]);
      UNROLL for (i32 y = 0; y < DOWN; y++) multiply_matrices(sums[y][x], a[y][0], b.x, b.y);
      UNROLL for (i32 y = 0; y < DOWN; y++) multiply_matrices(sums[y][x], a[y][1], b.z, b.w);
    }
    finish_fetch(memory.stages[spent]);
    spent = current;
    current = current + 1 == STAGES ? 0 : current + 1;
  }
  await_copies<0>();
  barrier();

  // A lane holds pairs of sums from scattered rows. Each warp turns 16 rows at a time into quads that
  // lie side by side. The fused store may be long, so the sums shift up to one copy of it.
  auto& staged = memory.sums[SUBGROUP];
  NO_UNROLL for (i32 y = 0; y < DOWN; y++) {
    const idx top = first_row + own_row + y * 16;
    if (top >= ${rows}) return;
    const i32 items = i32(${rows} - top < 16 ? ${rows} - top : 16) / WINDOW * QUADS;
    __syncwarp();
    UNROLL for (i32 x = 0; x < ACROSS; x++) {
      store_pair(staged[LANE / 4], x * 4 + LANE % 4, sums[0][x].x, sums[0][x].y);
      store_pair(staged[LANE / 4 + 8], x * 4 + LANE % 4, sums[0][x].z, sums[0][x].w);
      UNROLL for (i32 i = 1; i < DOWN; i++) sums[i - 1][x] = sums[i][x];
    }
    __syncwarp();

    // Few warps fit beside these sums, too few to hide the wait for a bias or a residual. So a lane
    // finishes several quads, with all their loads in flight, before it stores one.
    NO_UNROLL for (i32 first = LANE; first < items; first += TOGETHER * 32) {
      Row places[TOGETHER];
      ${Result} results[TOGETHER][4] = {};
      UNROLL for (i32 i = 0; i < TOGETHER; i++) {
        u32 item = min(first + i * 32, items - 1);
        i32 r = item / QUADS * WINDOW;
        i32 quad = own_pack * 2 + item % QUADS;
        idx row = top + r;
        Row& at = places[i];
        ${locate}
        f32 sum[WINDOW * 4];
        UNROLL for (i32 position = 0; position < WINDOW; position++) {
          f32x4 sum_quad = staged[r + position][item % QUADS];
          #include "product_unpack_sums.k"
        }
        auto& result = results[i];
        ${finish}
      }
      UNROLL for (i32 i = 0; i < TOGETHER; i++) {
        i32 quad = own_pack * 2 + u32(first + i * 32) % QUADS;
        const Row& at = places[i];
        const auto& result = results[i];
        if (first + i * 32 < items) ${put}
      }
    }
  }
}
