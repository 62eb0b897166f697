// Moving a picture's pixels without changing them.
#pragma once

#include <cstdint>

#include "cli/images/picture.h"

namespace radeonml::cli {

/// Turn a picture from its stored orientation to upright, and back. Both keep `orientation`.
Picture Upright(Picture picture);
Picture AsStored(Picture picture);

bool Contains(const Rectangle& outer, const Rectangle& inner);
/// The pixels of `wanted`, where the picture's top left is 0, 0. Those that it lacks are zero.
Picture Cropped(const Picture& picture, const Rectangle& wanted);
/// The pixel of a side of `source_length` that lies under one of a side of `length`.
inline int64_t NearestSource(int64_t at, int64_t length, int64_t source_length) {
  return (2 * at + 1) * source_length / (2 * length);
}
/// Resizes the picture by repeating pixels, or by leaving some out.
Picture Repeated(const Picture& picture, int64_t width, int64_t height);

struct Scale {
  /// Each edge goes to the nearest pixel, so rectangles that met still do. None becomes empty.
  Rectangle Of(const Rectangle& rectangle) const;

  double factor = 1;
};

/// The part of a guide that lies under `color`, if both show one frame and the guide covers the
/// colour's pixels. Any other guide stays as it is.
Picture LinedUp(Picture guide, const Picture& color);

}  // namespace radeonml::cli
