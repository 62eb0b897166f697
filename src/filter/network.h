#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>

#include "filter/geometry.h"
#include "filter/ports.h"
#include "import/graph.h"

namespace radeonml::filter {

/// How a network wants HDR colour.
enum class Curve : uint8_t {
  kToneMap,     ///< It was trained on pictures for a screen.
  kPerceptual,  ///< Open Image Denoise's.
  kLinear,      ///< As it is, since the network averages light. So does it want LDR colour.
};

struct Network {
  std::shared_ptr<const import::CheckedModel> model;
  Curve curve = Curve::kToneMap;
  /// Whether its result is known to stay within 60 dB when its products take float16 operands.
  bool bears_float16 = false;
  Ports ports;
  Geometry geometry;
};

/// The file's contents tell its kind. Weights without a graph run in `dtype`.
Network LoadNetwork(const std::filesystem::path& path, DType dtype);
Network BuiltInDenoiser();
Network BuiltInUpscaler();

}  // namespace radeonml::filter
