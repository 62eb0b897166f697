// Sets `left` to this thread's vector of the pixel at `slot`, in the halo tile of the tile at `to`.
u32 in_line = slot % PITCH;
if (HAS_EVEN_FIRST) in_line = in_line < PITCH / 2 ? 2 * in_line : 2 * in_line + 1 - PITCH;
idx y = (kRepeated ? to.y >> 1 : to.y) + i32(slot / PITCH);
idx x = (kRepeated ? to.x >> 1 : to.x) + i32(in_line);
idx k_vec = stage * 2 + (THREAD & 1);
bool is_inside = (i + 1) * THREADS <= 2 * PIXELS || slot < PIXELS;
if (kRepeated) {
  is_inside = is_inside && y < ${height} / 2 + 2 && x < ${width} / 2 + 2;
  if (${repeated_vecs} % 2 != 0) is_inside = is_inside && k_vec < ${repeated_vecs};
  ${load_repeated}
} else {
  is_inside = is_inside && y < ${height} + TAPS_DOWN - 1 && x < ${width} + TAPS_ACROSS - 1;
  if (${plain_vecs} % 2 != 0) is_inside = is_inside && k_vec < ${plain_vecs};
  ${load_left}
}
