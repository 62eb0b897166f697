// Exponentials, and the functions made of them. F makes a literal, and beyond +-R every result has
// overflowed or underflowed.

@for T,F,R in f32,F32,105 f64,F64,747
// The n that leaves x = n log(2) + r with the least |r|; then r, and exp(r) - 1.
$T doublings_$T($T x) { return round_even(x * $F(1.4426950408889634)); }
$T less_doublings_$T($T head, $T tail, $T n) {
  PRECISE $T r = (head - n * ln2_head_$T) + fma(n, -ln2_tail_$T, tail);
  return r;
}
$T expm1_reduced_$T($T r) { return fma(r * r, exp_series_$T(r), r); }

// exp(head + tail) 2^k, for a sum within +-R.
$T exp_of_sum_$T($T head, $T tail, i32 k) {
  $T n = doublings_$T(head + tail);
  return scale_$T($T(1) + expm1_reduced_$T(less_doublings_$T(head, tail, n)), i32(n) + k);
}

// A tail of -0 is the one that a compiler may drop from a sum.
$T scaled_exp_$T($T x, i32 k) {
  $T result = exp_of_sum_$T(min(max(x, $T(-$R)), $T($R)), $F(-0.0), k);
  return isnan(x) ? x : result;
}

$T exp_$T($T x) { return scaled_exp_$T(x, 0); }

// For |x| <= 40. Past that, 1 is lost beside exp(x), or exp(x) beside 1.
$T expm1_moderate_$T($T x) {
  $T n = doublings_$T(x);
  $T power = pow2_$T(i32(n));
  $T small = expm1_reduced_$T(less_doublings_$T(x, $F(-0.0), n));
  PRECISE $T result = power * small + (power - $T(1));
  return result;
}

$T expm1_$T($T x) {
  if (x == $T(0)) return x;
  return x <= $T(40) ? expm1_moderate_$T(max(x, $T(-40))) : exp_$T(x);
}

$T sinh_$T($T x) {
  if (!(abs(x) <= $T(40))) return times_sign_$T(scaled_exp_$T(abs(x), -1), x);
  $T t = expm1_moderate_$T(abs(x));
  return times_sign_$T($F(0.5) * (t + t / (t + $T(1))), x);
}

$T cosh_$T($T x) {
  $T h = scaled_exp_$T(abs(x), -1);
  return h + $F(0.25) / h;
}

// With the exponent negative it saturates at 1 / 1, which even an estimated division gets right.
$T tanh_$T($T x) {
  $T t = expm1_moderate_$T($T(-2) * min(abs(x), $T(20)));
  $T result = times_sign_$T(abs(t) / (t + $T(2)), x);
  return isnan(x) ? x : result;
}

$T erf_$T($T x) {
  $T a = abs(x);
  $T small = fma(a, erf_series_$T(a * a), a);
  $T large = $T(1) - erfc_from_1_$T(a);
  return times_sign_$T(a >= $T(1) ? large : small, x);
}
@end

// erfc(x) for x >= 1, as closely as 1 - erfc(x) shows it.
f32 erfc_from_1_f32(f32 x) {
  f32 root = erfc_series_f32(min(x, 4.0f) - 1.0f);
  return x < 4.0f ? (root * root) * (root * root) : 0.0f;
}
f64 erfc_from_1_f64(f64 x) {
  f64 a = min(x, F64(6.0));
  return exp_f64(-a * a) * erfc_series_f64((a - F64(1.0)) / (a + F64(3.0)));
}
