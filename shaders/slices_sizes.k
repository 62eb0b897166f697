// The sizes of a tile whose depth is cut into slices, which are multiplied at the same time.
#define THREADS ${threads}
#define SLICES ${slices}
#define ROWS ${tile_rows}
#define COLUMNS ${tile_columns}
#define WINDOW ${window}
#define QUADS (COLUMNS / 4)
// How many passes' loads a thread has in flight.
#define AHEAD ${ahead}

struct Row { idx axis[${row_axes}]; };
