// pow. exp(y log(x)) magnifies the error of the logarithm hundreds of times, so that is computed in
// pairs, which have half as many bits again. M and R are as for logarithms and exponentials.

@for T,M,R in f32,23,105 f64,52,747
// head + tail, where the head has half a significand.
struct pair_$T { $T head; $T tail; };

// Here and in add_pairs, the first term is the larger, or is 0.
pair_$T make_pair_$T($T large, $T small) {
  pair_$T sum;
  sum.head = head_$T(large + small);
  PRECISE $T tail = (large - sum.head) + small;
  sum.tail = tail;
  return sum;
}

pair_$T add_pairs_$T(pair_$T a, pair_$T b) {
  pair_$T heads = make_pair_$T(a.head, b.head);
  return make_pair_$T(heads.head, heads.tail + a.tail + b.tail);
}

pair_$T multiply_pairs_$T(pair_$T a, pair_$T b) {
  return make_pair_$T(a.head * b.head, fma(a.head, b.tail, a.tail * (b.head + b.tail)));
}

pair_$T pair_of_$T($T x) { return make_pair_$T(x, $T(0)); }

// The series of log, for a positive finite x.
pair_$T log_as_pair_$T($T x) {
  log_parts_$T parts = split_for_log_$T(x);
  pair_$T f = pair_of_$T(parts.f);
  $T s_head = head_$T(parts.f / ($T(2) + parts.f));
  PRECISE $T remainder = parts.f - $T(2) * s_head - s_head * f.head - s_head * f.tail;
  pair_$T s = make_pair_$T(s_head, remainder / ($T(2) + parts.f));

  pair_$T z = multiply_pairs_$T(s, s);
  $T rough_z = z.head + z.tail;
  $T small_terms = fma(rough_z, log_series_$T(rough_z), two_thirds_tail_$T);
  pair_$T series = multiply_pairs_$T(z, make_pair_$T(two_thirds_head_$T, small_terms));
  series = multiply_pairs_$T(s, add_pairs_$T(pair_of_$T($T(2)), series));
  return add_pairs_$T(make_pair_$T(parts.e * ln2_head_$T, parts.e * ln2_tail_$T), series);
}

// x^y for x >= 0 and y != 0, neither of them NaN. Any y past 2^70 gives what an infinite one does.
$T pow_of_magnitude_$T($T x, $T y) {
  pair_$T power = pair_of_$T(min(max(y, -pow2_$T(70)), pow2_$T(70)));
  power = multiply_pairs_$T(power, log_as_pair_$T(x));
  if (x > $T(0) && is_finite_$T(x) && abs(power.head) < $T($R)) {
    return exp_of_sum_$T(power.head, power.tail, 0);
  }
  return (x > $T(1)) == (y > $T(0)) ? infinity_$T() : $T(0);
}

// Whether to multiply out x^y: if that rounds only a few times, or x is so short that the power
// may be exact.
bool suits_squaring_$T($T x, $T y) {
  if (!(y >= $T(0) && y <= $T($M) && y == floor(y))) return false;
  return y <= $T(4) || (bits_of_$T(x) & (fraction_mask_$T >> ($M / i32(y)))) == 0u;
}

$T pow_by_squaring_$T($T x, i32 n) {
  PRECISE $T result = $T(1);
  UNROLL for (i32 bit = 1; bit < 64; bit *= 2) {
    if ((n & bit) != 0) result *= x;
    x *= x;
  }
  return result;
}

$T pow_$T($T x, $T y) {
  if (suits_squaring_$T(x, y)) return pow_by_squaring_$T(x, i32(y));
  if (x == $T(1)) return x;
  bool whole = y == floor(y);
  if (isnan(x) || isnan(y) || (x < $T(0) && is_finite_$T(x) && !whole)) return nan_$T();
  $T magnitude = pow_of_magnitude_$T(abs(x), y);
  return whole && is_odd_$T(y) ? times_sign_$T(magnitude, x) : magnitude;
}
@end
