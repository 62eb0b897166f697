#pragma once

#include <cstdint>

namespace radeonml::codegen {

/// What the operands of float32 convolutions and matrix products are rounded to.
enum class Precision : uint8_t {
  kDefault,  ///< float32, but for the filters that are known to bear float16 on matrix units.
  kFloat32,
  kFloat16,
};

}  // namespace radeonml::codegen
