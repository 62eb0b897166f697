#include "cli/narrow.h"

#include <cmath>
#include <vector>

namespace radeonml::cli {
namespace {

double Finite(int code, int width, int mantissa_bits, int bias) {
  const int sign = 1 << (width - 1);
  const int exponent = (code % sign) >> mantissa_bits;
  const int mantissa = code % (1 << mantissa_bits);
  const double magnitude =
      exponent == 0 ? std::ldexp(mantissa, 1 - bias - mantissa_bits)
                    : std::ldexp(mantissa + (1 << mantissa_bits), exponent - bias - mantissa_bits);
  return code >= sign ? -magnitude : magnitude;
}

double ValueOf(DType dtype, int code) {
  const int width = BitWidth(dtype);
  switch (dtype) {
    case DType::kFloat8E4M3FN: return code % 128 == 127 ? NAN : Finite(code, width, 3, 7);
    case DType::kFloat8E4M3FNUZ: return code == 128 ? NAN : Finite(code, width, 3, 8);
    case DType::kFloat8E5M2:  // The upper half of a float16.
      return Decode(DType::kFloat16, static_cast<uint64_t>(code) << 8U).AsFloat();
    case DType::kFloat8E5M2FNUZ: return code == 128 ? NAN : Finite(code, width, 2, 16);
    case DType::kFloat8E8M0: return code == 255 ? NAN : std::ldexp(1, code - 127);
    case DType::kFloat4E2M1: return Finite(code, width, 1, 1);
    default: return IsSigned(dtype) && code >= 1 << (width - 1) ? code - (1 << width) : code;
  }
}

}  // namespace

HostTensor FromNarrow(const HostTensor& tensor) {
  const size_t width = BitWidth(tensor.dtype());
  std::vector<double> values(tensor.count());
  for (size_t i = 0; i < values.size(); ++i) {
    const int byte = std::to_integer<int>(tensor.bytes()[i * width / 8]);
    values[i] = ValueOf(tensor.dtype(), (byte >> (i * width % 8)) % (1 << width));
  }
  return HostTensor::FromFloats(IsFloat(tensor.dtype()) ? DType::kFloat64 : DType::kInt8,
                                tensor.dims(), values);
}

}  // namespace radeonml::cli
