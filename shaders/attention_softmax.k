// A plain softmax takes one pass over the keys, and is divided by its total at the end. Any other
// weight may need the total beforehand, so a first pass finds that.
#define PASSES ${passes}
#define LOWEST f32_of_bits(0xff800000u)

// exp(score - greatest), but 0 while all scores so far are masked.
// A weight for matrix units is rounded to 16 bits, so there the hardware's exponential will do.
f32 relative(f32 score, f32 greatest) {
  f32 excess = score - (greatest == LOWEST ? 0.0f : greatest);
  return ${relative};
}

// Whether all scores up to `peak` get a weight of exactly 0. A NaN in either says no.
bool has_no_weight(f32 peak, f32 greatest) { return peak - greatest < -104.0f; }

// What a row's accumulators are multiplied by at the end. Only a fully masked row has a total of 0.
f32 share_of(f32 total) {
  if (PASSES > 1) return 1.0f;
  return ${zeroes_masked_rows} == 1 && total == 0.0f ? 0.0f : 1.0f / total;
}
