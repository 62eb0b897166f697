// Copies a rectangle between two layouts. A thread moves one unit: one, two or four bytes.
ARGUMENTS(
  u64 source; i64 source_row; i64 source_pixel;
  u64 target; i64 target_row; i64 target_pixel;
  u32 row_units; u32 row_groups; u32 pixel_units; u32 height; u64 unit_bytes;
)

KERNEL(${threads}) {
  u32 y = GROUP / P.row_groups;
  u32 along = GROUP % P.row_groups * ${threads}u + u32(THREAD);
  if (y >= P.height || along >= P.row_units) return;
  i64 x = i64(along / P.pixel_units);
  i32 unit = i32(along % P.pixel_units);
  ${unit}_p(P.target + u64(i64(y) * P.target_row + x * P.target_pixel)).v[unit] =
      ${unit}_p(P.source + u64(i64(y) * P.source_row + x * P.source_pixel)).v[unit];
}
