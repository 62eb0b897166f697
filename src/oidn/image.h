#pragma once

#include <cstddef>

#include "oidn/engine.h"

namespace radeonml::oidn {

struct Image {
  /// Checks the numbers, and fills in strides that are 0. The caller still has to give it memory.
  static Image Of(int format, size_t width, size_t height, size_t pixel_stride, size_t row_stride);

  bool Overlaps(const Image& other) const;

  rml_image layout{};
  size_t bytes = 0;  ///< From its first pixel to the end of its last. 0 if it has none.
  Memory memory;     ///< From its first pixel on.
};

}  // namespace radeonml::oidn
