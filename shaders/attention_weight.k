// Leaves the weight of `key` in `result`. In the first pass, it goes into `total`.
f32 result[1] = {0.0f};
if (pass == 0) {
  result[0] = relative(score, greatest);
  total += result[0];
} else if (key < ${keys}) ${weigh}
