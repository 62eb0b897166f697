// The sizes of a tile of an image, and of its halo tile: the pixels that its taps read. A subgroup
// owns DOWN lines of UNIT pixels, which is the height of a matrix unit. With upsample phases SIDE is
// 2, and four subgroups interleave their pixels: each has one position of every 2 x 2 block.
#define THREADS ${threads}
#define UNIT ${unit_m}
#define SIDE ${side}
#define WIDTH (UNIT * SIDE)
#define HEIGHT (${tile_m} / WIDTH)
#define DOWN (${tile_m} / UNIT / ${subgroups})
#define PHASE_X (SUBGROUP % SIDE)
#define PHASE_Y (SUBGROUP / SIDE % SIDE)
#define FIRST_BLOCK (SUBGROUP / (SIDE * SIDE) * DOWN)
#define FIRST_LINE (FIRST_BLOCK * SIDE + PHASE_Y)
#define TILE_N ${tile_n}
#define POOLED ${pooled}

// A stage has two vectors of each pixel that a tap reaches, and each tap's weights.
// The stages of repeated channels come first. They have one pixel for each block, and 2 x 2 summed
// taps for each phase. The macros below describe the kind that the constant `kRepeated` names.
#define REPEATED_STAGES ${repeated_stages}
#define ALL_STAGES (REPEATED_STAGES + ${plain_stages})
#define TAPS_DOWN (kRepeated ? 2 : ${taps_down})
#define TAPS_ACROSS (kRepeated ? 2 : ${taps_across})
#define TAPS (kRepeated ? 16 : ${taps_down} * ${taps_across})
#define FIRST_TAP (kRepeated ? SUBGROUP % 4 * 4 : 0)
#define PITCH (kRepeated ? UNIT + 2 : ${pitch})
#define PIXELS (kRepeated ? (UNIT + 2) * (HEIGHT / 2 + 2) : ${pixels})
#define LEFT_LOADS ((2 * PIXELS + THREADS - 1) / THREADS)
// In the halo tile, the first line that a subgroup reads, and the distance between two of its own.
#define TOP_LINE (kRepeated ? FIRST_BLOCK + PHASE_Y : FIRST_LINE)
#define SPACING (kRepeated ? 1 : SIDE)
#define LINES ((DOWN - 1) * SPACING + TAPS_DOWN)
// Where the pixel `x` of a line lies, if the even ones come first.
#define EVEN_FIRST(x) ((x) % 2 * (PITCH / 2) + (x) / 2)

struct Row { idx axis[${row_axes}]; };
struct Place { idx batch, image, y, x, tile; };
