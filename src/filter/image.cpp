#include "filter/image.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "base/error.h"

namespace radeonml::filter {
namespace {

/// Small enough that no sum of offsets overflows.
constexpr int64_t kLargestStep = int64_t{1} << 44;

/// The first byte, and the one after the last.
std::pair<int64_t, int64_t> ByteRange(const Image& image) {
  const int64_t down = (image.extent.height - 1) * image.row_stride;
  const int64_t across = (image.extent.width - 1) * image.pixel_stride + image.format.PixelBytes();
  return {image.offset + std::min<int64_t>(down, 0),
          image.offset + std::max<int64_t>(down, 0) + across};
}

void ValidateStrides(const Image& image, std::string_view role) {
  for (const int64_t step : {image.offset, image.pixel_stride, image.row_stride}) {
    if (step > -kLargestStep && step < kLargestStep) continue;
    Fail(Status::kBadParameter, "the {} image has an offset or a stride of {} bytes", role, step);
  }
  const int64_t pixel = image.format.PixelBytes();
  if (image.pixel_stride < pixel) {
    Fail(Status::kBadParameter, "the {} image's pixels take {} bytes, but their stride is {}", role,
         pixel, image.pixel_stride);
  }
  const int64_t row = (image.extent.width - 1) * image.pixel_stride + pixel;
  if (std::abs(image.row_stride) < row) {
    Fail(Status::kBadParameter, "the {} image's rows take {} bytes, but their stride is {}", role,
         row, image.row_stride);
  }
}

}  // namespace

Rectangle Intersection(const Rectangle& a, const Rectangle& b) {
  const Point first = {std::max(a.corner.x, b.corner.x), std::max(a.corner.y, b.corner.y)};
  const int64_t right = std::min(a.corner.x + a.extent.width, b.corner.x + b.extent.width);
  const int64_t bottom = std::min(a.corner.y + a.extent.height, b.corner.y + b.extent.height);
  return {first, {std::max<int64_t>(right - first.x, 0), std::max<int64_t>(bottom - first.y, 0)}};
}

Image Image::Dense(const Format& format, const Extent& extent) {
  return {.format = format,
          .extent = extent,
          .pixel_stride = format.PixelBytes(),
          .row_stride = format.PixelBytes() * extent.width};
}

Image Image::Cropped(const Rectangle& part) const {
  Image cropped = *this;
  cropped.extent = part.extent;
  cropped.offset += part.corner.y * row_stride + part.corner.x * pixel_stride;
  return cropped;
}

void Validate(const Image& image, std::string_view role) {
  const auto [width, height] = image.extent;
  if (std::min(width, height) < 1 || std::max(width, height) > kMaxSide ||
      width * height > kMaxPixels) {
    Fail(Status::kBadParameter,
         "the {} image is {}x{}; a side may have from 1 to {} pixels, and an image at most {}",
         role, width, height, kMaxSide, kMaxPixels);
  }
  ValidateStrides(image, role);
  const auto [first, end] = ByteRange(image);
  if (image.buffer && (first < 0 || std::cmp_greater(end, image.buffer->size()))) {
    Fail(Status::kBadParameter, "the {} image spans bytes {} to {} of a tensor that has {}", role,
         first, end, image.buffer->size());
  }
}

bool MayShareMemory(const Image& a, const Image& b) {
  if (a.texture || b.texture) return a.texture == b.texture;
  if ((a.buffer == nullptr) != (b.buffer == nullptr)) return false;
  const auto start = [](const Image& image) -> uint64_t {
    return image.buffer ? image.buffer->address() : reinterpret_cast<uintptr_t>(image.host);
  };
  const auto apart = static_cast<int64_t>(start(b) - start(a));
  const auto [a_first, a_end] = ByteRange(a);
  const auto [b_first, b_end] = ByteRange(b);
  return a_first < b_end + apart && b_first + apart < a_end;
}

}  // namespace radeonml::filter
