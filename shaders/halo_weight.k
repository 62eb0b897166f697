// Sets `right` to this thread's vector `i` of a stage's weights.
idx item = THREAD + i * THREADS;
bool is_inside = (i + 1) * THREADS <= RIGHT_VECS || item < RIGHT_VECS;
if (kRepeated) {
  ${load_summed}
} else {
  ${load_right}
}
