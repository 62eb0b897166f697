#pragma once

#include <cstdint>

namespace radeonml::codegen {

/// What the operands of float32 convolutions and matrix products are rounded to.
enum class Precision : uint8_t {
  kDefault,  ///< float32, but for the filters that are known to bear float16 on matrix units.
  kFloat32,
  kFloat16,
  kTensorFloat32,  ///< Where matrix units take it, and otherwise as the default.
};

/// How much rounding a graph is known to bear, on a device that is faster for it.
struct Tolerance {
  bool float16_operands = false;      ///< Its result stays within 60 dB.
  bool float16_accumulators = false;  ///< It stays within 55 dB.
};

}  // namespace radeonml::codegen
