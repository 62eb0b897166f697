// Sine, cosine, tangent and their inverses. F makes a literal.

// 64 bits of 2 / pi. Bit 64 is the first after the point, and 1,216 are known.
u64 two_over_pi(i32 first_bit) {
  const u64 words[20] = {
      0x0000000000000000ul, 0xa2f9836e4e441529ul, 0xfc2757d1f534ddc0ul, 0xdb6295993c439041ul,
      0xfe5163abdebbc561ul, 0xb7246e3a424dd2e0ul, 0x06492eea09d1921cul, 0xfe1deb1cb129a73eul,
      0xe88235f52ebb4484ul, 0xe99c7026b45f7e41ul, 0x3991d639835339f4ul, 0x9c845f8bbdf9283bul,
      0x1ff897ffde05980ful, 0xef2f118b5a0a6d1ful, 0x6d367ecf27cb09b7ul, 0x4f463f669e5fea2dul,
      0x7527bac7ebe5f17bul, 0x3d0739f78a5292eaul, 0x6bfb5fb11f8d5d08ul, 0x56033046fc7b6babul};
  i32 shift = first_bit & 63;
  return (words[first_bit >> 6] << shift) | (words[(first_bit >> 6) + 1] >> 1 >> (63 - shift));
}

// The upper 64 bits of a b.
u64 high_product(u64 a, u64 b) {
  const u64 low = 0xfffffffful;
  u64 first = (a >> 32) * (b & low) + ((a & low) * (b & low) >> 32);
  u64 second = (a & low) * (b >> 32) + (first & low);
  return (a >> 32) * (b >> 32) + (first >> 32) + (second >> 32);
}

@for T,F in f32,F32 f64,F64
// The angle quadrant pi / 2 + rest, with |rest| <= pi / 4. Whole turns are dropped.
struct angle_$T { $T rest; u32 quadrant; };

// Cody and Waite's reduction, for 0 <= x < 400.
angle_$T reduce_near_$T($T x) {
  $T n = round_even(x * $F(0.6366197723675814));
  PRECISE $T rest = x - n * half_pi_1_$T - n * half_pi_2_$T - n * half_pi_3_$T - n * half_pi_4_$T;
  angle_$T angle;
  angle.rest = rest;
  angle.quadrant = u32(n);
  return angle;
}

// Payne and Hanek's, for the rest: x 2 / pi modulo 4, in fixed point with 126 fraction bits. The
// earlier bits of 2 / pi add only whole turns.
angle_$T reduce_far_$T($T x) {
  u64 m = u64(significand_$T(x));
  i32 first_bit = exponent_$T(x) + 62;
  u64 middle = two_over_pi(first_bit + 64);
  u64 low = m * middle + high_product(m, two_over_pi(first_bit + 128));
  u64 high = m * two_over_pi(first_bit) + high_product(m, middle) + u64(low < m * middle);
  $T fraction = fma($T(low << 2), pow2_$T(-64), $T(i64((high << 2) | (low >> 62))));
  angle_$T angle;
  angle.rest = is_finite_$T(x) ? fraction * (pow2_$T(-64) * $F(1.5707963267948966)) : nan_$T();
  angle.quadrant = u32((high + (1ul << 61)) >> 62);
  return angle;
}

angle_$T reduce_magnitude_$T($T x) {
  if (abs(x) < $T(400)) return reduce_near_$T(abs(x));
  return reduce_far_$T(x);
}

// The sine of the angle, turned on by some quarters.
$T sine_of_angle_$T(angle_$T angle, u32 quarters) {
  u32 quadrant = angle.quadrant + quarters;
  $T z = angle.rest * angle.rest;
  $T sine = fma(angle.rest * z, sin_series_$T(z), angle.rest);
  $T cosine = fma(z, cos_series_$T(z), $T(1));
  $T value = (quadrant & 1u) == 0u ? sine : cosine;
  return (quadrant & 2u) == 0u ? value : -value;
}

$T sin_$T($T x) { return times_sign_$T(sine_of_angle_$T(reduce_magnitude_$T(x), 0u), x); }
$T cos_$T($T x) { return sine_of_angle_$T(reduce_magnitude_$T(x), 1u); }
$T tan_$T($T x) {
  angle_$T angle = reduce_magnitude_$T(x);
  return times_sign_$T(div_$T(sine_of_angle_$T(angle, 0u), sine_of_angle_$T(angle, 1u)), x);
}

// atan(y / x) for x, y >= 0. The point is turned by 0, 1 or 2 eighths, to within pi / 8 of 0.
$T slope_angle_$T($T y, $T x) {
  bool steep = y > $F(2.414213562373095) * x;
  bool middling = y > $F(0.41421356237309503) * x;
  $T t = div_$T(steep ? -x : middling ? y - x : y, steep ? y : middling ? y + x : x);
  $T turned = steep ? $F(1.5707963267948966) : middling ? $F(0.7853981633974483) : $T(0);
  return turned + fma(t * (t * t), atan_series_$T(t * t), t);
}

// sqrt(1 - x^2), without its cancellation.
$T other_leg_$T($T x) {
  PRECISE $T square = ($T(1) - x) * ($T(1) + x);
  return sqrt_$T(square);
}

$T atan_$T($T x) { return times_sign_$T(slope_angle_$T(abs(x), $T(1)), x); }
$T asin_$T($T x) { return times_sign_$T(slope_angle_$T(abs(x), other_leg_$T(x)), x); }
$T acos_$T($T x) {
  $T angle = slope_angle_$T(other_leg_$T(x), abs(x));
  return x < $T(0) ? $F(3.141592653589793) - angle : angle;
}
@end
