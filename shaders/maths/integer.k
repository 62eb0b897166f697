// Integer arithmetic with an answer for every input. U is the unsigned type of the same width W:
// whatever may wrap is computed in it, since C++ leaves signed overflow undefined.

@for T in i32 u32 i64 u64
$T min_$T($T a, $T b) { return a < b ? a : b; }
$T max_$T($T a, $T b) { return a > b ? a : b; }
@end

// Divides an index that is not negative by a size, whose multiplier and shift the host has worked out.
// GPUs have no instruction for division, and take some thirty to do one.
i32 quotient_i32(i32 n, u32 multiplier, u32 shift) {
  return i32((u32(u64(u32(n)) * u64(multiplier) >> 32) + u32(n)) >> shift);
}

@for U,W in u32,32 u64,64
$U div_$U($U a, $U b) { return b == $U(0) ? b : a / b; }
$U rem_$U($U a, $U b) { return b == $U(0) ? b : a % b; }
$U shl_$U($U a, $U n) { return n < $U($W) ? a << u32(n) : $U(0); }
$U shr_$U($U a, $U n) { return n < $U($W) ? a >> u32(n) : $U(0); }

$U pow_$U($U base, $U n) {
  $U result = $U(1);
  for (; n != $U(0); n >>= 1) {
    if ((n & $U(1)) != $U(0)) result *= base;
    base *= base;
  }
  return result;
}
@end

// GLSL's % takes the sign of the divisor, so division works on magnitudes and then sets the sign.
@for T,U in i32,u32 i64,u64
$T negated_if_$T($U x, bool negate) { return $T(negate ? $U(0) - x : x); }
$T abs_$T($T x) { return negated_if_$T($U(x), x < $T(0)); }

$T div_$T($T a, $T b) {
  return negated_if_$T(div_$U($U(abs_$T(a)), $U(abs_$T(b))), (a < $T(0)) != (b < $T(0)));
}
$T rem_$T($T a, $T b) { return negated_if_$T(rem_$U($U(abs_$T(a)), $U(abs_$T(b))), a < $T(0)); }

$T pow_$T($T base, $T n) {
  if (n < $T(0) && abs_$T(base) != $T(1)) return $T(0);
  return $T(pow_$U($U(base), $U(abs_$T(n))));
}
@end
