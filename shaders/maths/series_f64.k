// Polynomials and split constants for float64. Each polynomial is a weighted minimax fit, of the
// least degree that keeps its error below the rounding of the function that it serves.

// (exp(r) - 1 - r) / r^2, for |r| <= log(2) / 2.
f64 exp_series_f64(f64 r) {
  f64 p = F64(2.5113137157192664e-08);
  p = fma(p, r, F64(2.762640200324535e-07));
  p = fma(p, r, F64(2.7557232140687688e-06));
  p = fma(p, r, F64(2.4801504242695157e-05));
  p = fma(p, r, F64(0.00019841269898399265));
  p = fma(p, r, F64(0.0013888888932566726));
  p = fma(p, r, F64(0.008333333333316692));
  p = fma(p, r, F64(0.04166666666657294));
  p = fma(p, r, F64(0.16666666666666682));
  return fma(p, r, F64(0.5000000000000006));
}

// (2 atanh(s) - 2 s - 2 s^3 / 3) / s^5, for z = s^2 <= 0.02945. Fitted 8 bits closer, for pow.
f64 log_series_f64(f64 z) {
  f64 p = F64(0.1319696004349464);
  p = fma(p, z, F64(0.13256750545271875));
  p = fma(p, z, F64(0.15386760184320145));
  p = fma(p, z, F64(0.1818178430580542));
  p = fma(p, z, F64(0.22222222520618481));
  p = fma(p, z, F64(0.28571428570095686));
  return fma(p, z, F64(0.4000000000000226));
}

// (sin(r) - r) / r^3, for z = r^2 and |r| <= pi / 4.
f64 sin_series_f64(f64 z) {
  f64 p = F64(1.5896730985930943e-10);
  p = fma(p, z, F64(-2.5050757023359477e-08));
  p = fma(p, z, F64(2.755731368508731e-06));
  p = fma(p, z, F64(-0.00019841269829788474));
  p = fma(p, z, F64(0.00833333333332239));
  return fma(p, z, F64(-0.16666666666666632));
}

// (cos(r) - 1) / r^2, likewise.
f64 cos_series_f64(f64 z) {
  f64 p = F64(-1.1354452434119077e-11);
  p = fma(p, z, F64(2.0875607294925622e-09));
  p = fma(p, z, F64(-2.7557313328905365e-07));
  p = fma(p, z, F64(2.4801587284970653e-05));
  p = fma(p, z, F64(-0.0013888888888863836));
  p = fma(p, z, F64(0.04166666666666649));
  return fma(p, z, F64(-0.5));
}

// (atan(t) - t) / t^3, for z = t^2 and |t| <= tan(pi / 8).
f64 atan_series_f64(f64 z) {
  f64 p = F64(0.02127698245764588);
  p = fma(p, z, F64(-0.04360566614807306));
  p = fma(p, z, F64(0.05693074970507631));
  p = fma(p, z, F64(-0.06641229037333382));
  p = fma(p, z, F64(0.07690081370196038));
  p = fma(p, z, F64(-0.09090783387735918));
  p = fma(p, z, F64(0.11111106697514703));
  p = fma(p, z, F64(-0.14285714196379665));
  p = fma(p, z, F64(0.19999999999102896));
  return fma(p, z, F64(-0.3333333333333021));
}

// erf(x) / x - 1, for z = x^2 <= 1.
f64 erf_series_f64(f64 z) {
  f64 p = F64(-7.801156147079981e-10);
  p = fma(p, z, F64(1.3722956872567954e-08));
  p = fma(p, z, F64(-1.6209171010001784e-07));
  p = fma(p, z, F64(1.6447516978019082e-06));
  p = fma(p, z, F64(-1.492474460015071e-05));
  p = fma(p, z, F64(0.00012055295316658301));
  p = fma(p, z, F64(-0.0008548325989534884));
  p = fma(p, z, F64(0.0052239776074187345));
  p = fma(p, z, F64(-0.026866170643275317));
  p = fma(p, z, F64(0.11283791670945244));
  p = fma(p, z, F64(-0.3761263890318355));
  return fma(p, z, F64(0.12837916709551256));
}

// erfc(x) exp(x^2), for u = (x - 1) / (x + 3) and 1 <= x <= 6.
f64 erfc_series_f64(f64 u) {
  f64 p = F64(0.00131439226939742);
  p = fma(p, u, F64(0.0011159344656076747));
  p = fma(p, u, F64(-0.0088165441760768));
  p = fma(p, u, F64(-0.0020558092543753806));
  p = fma(p, u, F64(0.042618769252205174));
  p = fma(p, u, F64(-0.02236886628658618));
  p = fma(p, u, F64(-0.22394703636277102));
  p = fma(p, u, F64(0.7239166910597783));
  p = fma(p, u, F64(-1.2234841077552157));
  p = fma(p, u, F64(1.3770969228187975));
  p = fma(p, u, F64(-1.092848059135615));
  return fma(p, u, F64(0.427583576155807));
}

// Each head has 26 bits, so that its product with another is exact.
const f64 ln2_head_f64 = F64(0.6931471824645996);
const f64 ln2_tail_f64 = F64(-1.904654299957768e-09);
const f64 two_thirds_head_f64 = F64(0.6666666716337204);
const f64 two_thirds_tail_f64 = F64(-4.967053731282552e-09);

// pi / 2. The first three parts leave 8 bits free, so their products with n < 256 are exact.
const f64 half_pi_1_f64 = F64(1.5707963267948912);
const f64 half_pi_2_f64 = F64(5.390302858158031e-15);
const f64 half_pi_3_f64 = F64(8.84372056613568e-29);
const f64 half_pi_4_f64 = F64(2.0670321098263988e-43);
