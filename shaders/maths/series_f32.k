// Polynomials and split constants for float32. Each polynomial is a weighted minimax fit, of the
// least degree that keeps its error below the rounding of the function that it serves.

// (exp(r) - 1 - r) / r^2, for |r| <= log(2) / 2.
f32 exp_series_f32(f32 r) {
  f32 p = 0.0013946415f;
  p = fma(p, r, 0.008366605f);
  p = fma(p, r, 0.041666284f);
  p = fma(p, r, 0.16666543f);
  return fma(p, r, 0.5f);
}

// (2 atanh(s) - 2 s - 2 s^3 / 3) / s^5, for z = s^2 <= 0.02945. Fitted 8 bits closer, for pow.
f32 log_series_f32(f32 z) {
  f32 p = 0.23419254f;
  p = fma(p, z, 0.28547105f);
  return fma(p, z, 0.40000153f);
}

// (sin(r) - r) / r^3, for z = r^2 and |r| <= pi / 4.
f32 sin_series_f32(f32 z) {
  f32 p = -0.00019517091f;
  p = fma(p, z, 0.008332177f);
  return fma(p, z, -0.16666655f);
}

// (cos(r) - 1) / r^2, likewise.
f32 cos_series_f32(f32 z) {
  f32 p = 2.4390196e-05f;
  p = fma(p, z, -0.0013886761f);
  p = fma(p, z, 0.041666623f);
  return fma(p, z, -0.5f);
}

// (atan(t) - t) / t^3, for z = t^2 and |t| <= tan(pi / 8).
f32 atan_series_f32(f32 z) {
  f32 p = 0.080596745f;
  p = fma(p, z, -0.13879655f);
  p = fma(p, z, 0.19977908f);
  return fma(p, z, -0.33332956f);
}

// erf(x) / x - 1, for z = x^2 <= 1.
f32 erf_series_f32(f32 z) {
  f32 p = -0.00056600786f;
  p = fma(p, z, 0.0049247704f);
  p = fma(p, z, -0.02671769f);
  p = fma(p, z, 0.11280411f);
  p = fma(p, z, -0.37612355f);
  return fma(p, z, 0.12837912f);
}

// The fourth root of erfc(1 + t), for 0 <= t <= 3.
f32 erfc_series_f32(f32 t) {
  f32 p = -0.00015710543f;
  p = fma(p, t, 0.0018283714f);
  p = fma(p, t, -0.006191502f);
  p = fma(p, t, -0.0032091544f);
  p = fma(p, t, 0.050608728f);
  p = fma(p, t, 0.004361167f);
  p = fma(p, t, -0.41548797f);
  return fma(p, t, 0.62976956f);
}

// Each head has 12 bits, so that its product with another is exact.
const f32 ln2_head_f32 = 0.69311523f;
const f32 ln2_tail_f32 = 3.1946183e-05f;
const f32 two_thirds_head_f32 = 0.66674805f;
const f32 two_thirds_tail_f32 = -8.138021e-05f;

// pi / 2. The first three parts leave 8 bits free, so their products with n < 256 are exact.
const f32 half_pi_1_f32 = 1.5708008f;
const f32 half_pi_2_f32 = -4.4543995e-06f;
const f32 half_pi_3_f32 = -5.5644378e-11f;
const f32 half_pi_4_f32 = 6.123234e-17f;
