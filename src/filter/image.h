// Images in a caller's memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>

#include "base/dims.h"
#include "device/device.h"

namespace radeonml::filter {

constexpr int64_t kMaxSide = 65536;
constexpr int64_t kMaxPixels = int64_t{1} << 29;

struct Extent {
  int64_t width = 0;
  int64_t height = 0;

  int64_t Area() const { return width * height; }
  Extent operator*(int64_t scale) const { return {width * scale, height * scale}; }
  auto operator<=>(const Extent&) const = default;
};

struct Point {
  int64_t x = 0;
  int64_t y = 0;

  Point operator+(const Point& other) const { return {x + other.x, y + other.y}; }
  Point operator-(const Point& other) const { return {x - other.x, y - other.y}; }
  Point operator*(int64_t scale) const { return {x * scale, y * scale}; }
  bool operator==(const Point&) const = default;
};

struct Rectangle {
  Point corner;
  Extent extent;

  Rectangle operator*(int64_t scale) const { return {corner * scale, extent * scale}; }
  bool operator==(const Rectangle&) const = default;
};

/// It has no area if they do not meet.
Rectangle Intersection(const Rectangle& a, const Rectangle& b);

/// The properties of an image that kernels depend on.
struct Format {
  DType dtype = DType::kFloat32;
  int64_t channels = 3;
  bool is_srgb = false;
  bool is_pair = false;  ///< Whether two channels are (x, y, y), and not grey and alpha.

  bool IsGrey() const { return channels < 3 && !is_pair; }
  bool HasAlpha() const { return channels % 2 == 0 && !is_pair; }
  int64_t PixelBytes() const { return channels * BitWidth(dtype) / 8; }
  bool operator==(const Format&) const = default;
};

/// An image's shape as a tensor.
inline Dims DimsOf(const Format& format, const Extent& extent) {
  return {1, extent.height, extent.width, format.channels};
}

struct Image {
  Format format;
  Extent extent;
  std::byte* host = nullptr;
  std::shared_ptr<device::Buffer> buffer;  ///< In place of `host`.
  std::optional<device::Texture> texture;  ///< Or this, with the strides of a dense image.
  // In bytes.
  int64_t offset = 0;
  int64_t pixel_stride = 0;
  int64_t row_stride = 0;

  /// Describes a tightly packed image. The caller still has to give it memory.
  static Image Dense(const Format& format, const Extent& extent);
  Image Cropped(const Rectangle& part) const;
};

/// Throws if an image is too large, extends past its buffer, or has pixels that overlap. The
/// message calls the image `role`.
void Validate(const Image& image, std::string_view role);
bool MayShareMemory(const Image& a, const Image& b);

}  // namespace radeonml::filter
