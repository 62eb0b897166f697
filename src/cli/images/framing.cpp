#include "cli/images/framing.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <utility>

namespace radeonml::cli {
namespace {

Picture Turned(Picture picture, int orientation) {
  if (orientation == 1) return picture;
  const bool swaps = orientation >= 5;
  const bool mirrors_x = orientation == 2 || orientation == 3 || orientation >= 7;
  const bool mirrors_y =
      orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
  Picture turned(swaps ? picture.height : picture.width, swaps ? picture.width : picture.height,
                 picture.format, std::move(picture.about));
  if (swaps) std::swap(turned.about.density.x, turned.about.density.y);
  const size_t bytes = picture.PixelBytes();
  for (int64_t y = 0; y < picture.height; ++y) {
    for (int64_t x = 0; x < picture.width; ++x) {
      int64_t column = mirrors_x ? picture.width - 1 - x : x;
      int64_t row = mirrors_y ? picture.height - 1 - y : y;
      if (swaps) std::swap(column, row);
      std::memcpy(turned.Row(row) + column * bytes, picture.Row(y) + x * bytes, bytes);
    }
  }
  return turned;
}

}  // namespace

Picture Upright(Picture picture) {
  const int orientation = picture.about.orientation;
  return Turned(std::move(picture), orientation);
}

Picture AsStored(Picture picture) {
  // All but the quarter turns are their own inverses.
  const int orientation = picture.about.orientation;
  return Turned(std::move(picture), orientation == 6 ? 8 : orientation == 8 ? 6 : orientation);
}

bool Contains(const Rectangle& outer, const Rectangle& inner) {
  return inner.x >= outer.x && inner.x + inner.width <= outer.x + outer.width &&
         inner.y >= outer.y && inner.y + inner.height <= outer.y + outer.height;
}

Picture Cropped(const Picture& picture, const Rectangle& wanted) {
  Picture cropped(wanted.width, wanted.height, picture.format, picture.about);
  const int64_t left = std::max<int64_t>(wanted.x, 0);
  const int64_t right = std::min(wanted.x + wanted.width, picture.width);
  const int64_t bottom = std::min(wanted.y + wanted.height, picture.height);
  const size_t bytes = picture.PixelBytes();
  for (int64_t y = std::max<int64_t>(wanted.y, 0); left < right && y < bottom; ++y) {
    std::memcpy(cropped.Row(y - wanted.y) + (left - wanted.x) * bytes,
                picture.Row(y) + left * bytes, (right - left) * bytes);
  }
  return cropped;
}

Picture Repeated(const Picture& picture, int64_t width, int64_t height) {
  Picture large(width, height, picture.format);
  const size_t bytes = picture.PixelBytes();
  for (int64_t y = 0; y < height; ++y) {
    const unsigned char* row = picture.Row(NearestSource(y, height, picture.height));
    for (int64_t x = 0; x < width; ++x)
      std::memcpy(large.Row(y) + x * bytes, row + NearestSource(x, width, picture.width) * bytes,
                  bytes);
  }
  return large;
}

Rectangle Scale::Of(const Rectangle& rectangle) const {
  const auto edge = [&](int64_t at) {
    return static_cast<int64_t>(std::floor(static_cast<double>(at) * factor + 0.5));
  };
  const auto [x, y, width, height] = rectangle;
  return {edge(x), edge(y), std::max<int64_t>(edge(x + width) - edge(x), 1),
          std::max<int64_t>(edge(y + height) - edge(y), 1)};
}

Picture LinedUp(Picture guide, const Picture& color) {
  const auto& ours = color.about.windows;
  const auto& theirs = guide.about.windows;
  if (!ours && !theirs) return guide;
  // A file without windows holds what the other displays.
  const Rectangle display = (ours ? ours : theirs)->display;
  const auto shows_it = [&](const Picture& picture) {
    const auto& windows = picture.about.windows;
    return windows ? windows->display == display
                   : picture.width == display.width && picture.height == display.height;
  };
  const Rectangle wanted = ours ? ours->data : display;
  const Rectangle held = theirs ? theirs->data : display;
  if (!shows_it(color) || !shows_it(guide) || held == wanted || !Contains(held, wanted)) {
    return guide;
  }
  guide.about.windows = ours;
  return Cropped(guide, {wanted.x - held.x, wanted.y - held.y, wanted.width, wanted.height});
}

}  // namespace radeonml::cli
