// Bits, signs and arithmetic of floats. U is the unsigned type of the same width W, M the number of
// fraction bits, and B the exponent's bias.

@for T,U,W,M,B in f32,u32,32,23,127 f64,u64,64,52,1023
const $U sign_mask_$T = $U(1) << ($W - 1);
const $U fraction_mask_$T = ($U(1) << $M) - $U(1);

// 2^n, for the n of a normal number.
$T pow2_$T(i32 n) { return $T_of_bits($U(u32(n + $B)) << $M); }
$T infinity_$T() { return pow2_$T($B + 1); }
$T nan_$T() { return $T_of_bits(~sign_mask_$T ^ (fraction_mask_$T >> 1)); }

bool isnan_$T($T x) { return isnan(x); }
bool is_finite_$T($T x) { return abs(x) < infinity_$T(); }
bool is_odd_$T($T whole) { return $T(0.5f) * whole != floor($T(0.5f) * whole); }
$T times_sign_$T($T x, $T y) { return $T_of_bits(bits_of_$T(x) ^ (bits_of_$T(y) & sign_mask_$T)); }

// x 2^n. In two steps, it overflows and underflows as it should for twice the range of pow2.
$T scale_$T($T x, i32 n) {
  PRECISE $T scaled = x * pow2_$T(n >> 1) * pow2_$T(n - (n >> 1));
  return scaled;
}

// A finite |x| is significand 2^exponent, and both are whole.
$U significand_$T($T x) {
  $U bits = bits_of_$T(x) & ~sign_mask_$T;
  return bits > fraction_mask_$T ? (bits & fraction_mask_$T) | ($U(1) << $M) : bits;
}
i32 exponent_$T($T x) { return max(i32((bits_of_$T(x) & ~sign_mask_$T) >> $M), 1) - $B - $M; }

// The upper half of the significand. The product of two heads is exact, so what is built on them
// holds whether or not the device fuses fma, which Vulkan does not promise.
$T head_$T($T x) { return $T_of_bits(bits_of_$T(x) & (~$U(0) << ($M / 2 + 1))); }

$T abs_$T($T x) { return abs(x); }
$T floor_$T($T x) { return floor(x); }
$T ceil_$T($T x) { return ceil(x); }
$T sqrt_$T($T x) { return x < $T(0) ? nan_$T() : sqrt(x); }
$T fma_$T($T a, $T b, $T c) { return fma(a, b, c); }
$T min_$T($T a, $T b) { return min_or_nan(a, b); }
$T max_$T($T a, $T b) { return max_or_nan(a, b); }

// Corrects q, which is a / b to a few ulp, by its exact remainder. It leaves q as it is where parts
// of that remainder would be denormal, since a device may flush them.
$T refine_quotient_$T($T a, $T b, $T q) {
  $T qh = head_$T(q);
  $T bh = head_$T(b);
  PRECISE $T remainder = a - qh * bh - qh * (b - bh) - (q - qh) * bh - (q - qh) * (b - bh);
  $T better = fma(remainder, $T(1) / b, q);
  return min(abs(a), abs(q)) >= pow2_$T(2 * $M + 3 - $B) && is_finite_$T(better) ? better : q;
}

// A GPU multiplies by an estimate of 1 / b, so b is first moved away from the ends of the range.
$T div_$T($T a, $T b) {
  if (HAS_EXACT_DIVISION) return a / b;
  $T k = abs(b) < pow2_$T(63 - $B) ? pow2_$T(2 * $M + 2) : $T(1);
  k = abs(b) > pow2_$T($B - 63) ? pow2_$T(-48) : k;
  PRECISE $T dividend = a * k;
  PRECISE $T divisor = b * k;
  return refine_quotient_$T(dividend, divisor, dividend / divisor);
}

// Long division of the significands, taking as many bits a step as the word has to spare.
$T rem_$T($T a, $T b) {
  if (!is_finite_$T(a) || !(abs(b) > $T(0))) return nan_$T();
  if (abs(a) < abs(b)) return a;
  $U divisor = significand_$T(b);
  $U left = significand_$T(a) % divisor;
  for (i32 gap = exponent_$T(a) - exponent_$T(b); gap > 0; gap -= $W - $M - 1) {
    left = (left << min(gap, $W - $M - 1)) % divisor;
  }
  return times_sign_$T(scale_$T($T(left), exponent_$T(b)), a);
}
@end

f32 round_f32(f32 x) { return round_even(x); }

// lavapipe's round_even breaks float64 ties toward zero.
f64 round_f64(f64 x) {
  f64 below = floor(abs(x));
  PRECISE f64 excess = abs(x) - below;
  bool up = excess > F64(0.5) || (excess == F64(0.5) && is_odd_f64(below));
  return times_sign_f64(up ? below + F64(1.0) : below, x);
}
