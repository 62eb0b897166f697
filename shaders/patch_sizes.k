// The sizes of a patch. A subgroup owns DOWN lines of it, each as wide as a unit is high.
#define THREADS ${threads}
#define WIDTH ${tile_width}
#define HEIGHT (${tile_rows} / WIDTH)
#define DOWN (HEIGHT / ${subgroups})
#define COLUMNS ${tile_columns}
#define POOLED ${pooled}
#define TAPS_DOWN ${taps_down}
#define TAPS_ACROSS ${taps_across}
#define TAPS (TAPS_DOWN * TAPS_ACROSS)

// A stage has 16 channels: two packs of each pixel that a tap reaches, and each tap's weights.
#define DEPTH 16
#define PITCH ((WIDTH + TAPS_ACROSS) / 2 * 2)
#define PIXELS (PITCH * (HEIGHT + TAPS_DOWN - 1))
#define STEPS (TAPS * DEPTH)
#define COLUMN_PACKS (COLUMNS / 8)
#define LEFT_LOADS ((2 * PIXELS + THREADS - 1) / THREADS)
// A thread fetches the same pack of several taps, so that its addresses differ by constants.
#define TAP_PACKS (DEPTH * COLUMN_PACKS)
#define TAPS_AT_ONCE (THREADS / TAP_PACKS)
#define RIGHT_LOADS ((TAPS + TAPS_AT_ONCE - 1) / TAPS_AT_ONCE)
#define IS_READ(y, x, pack) \
  (y < ${height} + TAPS_DOWN - 1 && x < ${width} + TAPS_ACROSS - 1 && pack < ${channel_packs})

struct Row { idx axis[${row_axes}]; };
