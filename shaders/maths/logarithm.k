// Logarithms, and the functions made of them. F makes a literal, and M is the number of fraction
// bits.

@for T,F,M in f32,F32,23 f64,F64,52
// A positive finite number as (1 + f) 2^e, with 1 + f between sqrt(1/2) and sqrt(2).
struct log_parts_$T { $T f; $T e; };

log_parts_$T split_for_log_$T($T x) {
  $T whole = $T(significand_$T(x));  // Normal, even if x is not.
  i32 e = exponent_$T(whole) + $M;
  $T m = whole * pow2_$T(-e);
  bool high = m > $F(1.4142135623730951);
  log_parts_$T parts;
  parts.f = (high ? $F(0.5) * m : m) - $T(1);
  parts.e = $T(exponent_$T(x) + e + i32(high));
  return parts;
}

// log(1 + f) = 2 atanh(s) for s = f / (2 + f). Writing 2 s as f - s f leaves the error of the
// division in a small term.
$T log_$T($T x) {
  log_parts_$T parts = split_for_log_$T(x);
  $T s = parts.f / ($T(2) + parts.f);
  $T z = s * s;
  $T rest = s * (z * fma(z, log_series_$T(z), $F(0.6666666666666666)) - parts.f);
  PRECISE $T result = parts.e * ln2_head_$T + (parts.f + fma(parts.e, ln2_tail_$T, rest));
  $T special = x == $T(0) ? -infinity_$T() : x < $T(0) ? nan_$T() : x;
  return x > $T(0) && is_finite_$T(x) ? result : special;
}

// Adds back what 1 + x rounded away.
$T log1p_$T($T x) {
  PRECISE $T sum = $T(1) + x;
  PRECISE $T lost = x - (sum - $T(1));
  $T result = log_$T(sum);
  return sum == $T(1) ? x : is_finite_$T(result) ? result + lost / sum : result;
}

// Past 2^28, x^2 + 1 and x^2 - 1 are x^2, and may overflow.
$T log_of_twice_$T($T x) { return log_$T(x) + $F(0.6931471805599453); }

$T asinh_$T($T x) {
  $T a = abs(x);
  if (a > pow2_$T(28)) return times_sign_$T(log_of_twice_$T(a), x);
  return times_sign_$T(log1p_$T(a + a * a / ($T(1) + sqrt(fma(a, a, $T(1))))), x);
}

$T acosh_$T($T x) {
  if (x > pow2_$T(28)) return log_of_twice_$T(x);
  PRECISE $T t = x - $T(1);
  return t < $T(0) ? nan_$T() : log1p_$T(t + sqrt(t * (x + $T(1))));
}

$T atanh_$T($T x) {
  $T a = abs(x);
  return a > $T(1) ? nan_$T() : times_sign_$T($F(0.5) * log1p_$T((a + a) / ($T(1) - a)), x);
}
@end
