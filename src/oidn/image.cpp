#include "oidn/image.h"

#include <algorithm>
#include <climits>
#include <functional>

#include "oidn/error.h"

namespace radeonml::oidn {

Image Image::Of(int format, size_t width, size_t height, size_t pixel_stride, size_t row_stride) {
  const bool is_half = format > kHalfFormats;
  const int channels = is_half ? format - kHalfFormats : format;
  if (channels < 1 || channels > 4) Fail(Code::kInvalidArgument, "{} is no format", format);
  if (std::max(width, height) > RML_IMAGE_MAX_SIDE || width * height * channels > INT_MAX)
    Fail(Code::kInvalidArgument, "an image of {}x{} is too large", width, height);
  // With larger strides, an image's size could overflow.
  constexpr size_t kLargestStride = size_t{1} << 44U;
  const size_t pixel = static_cast<size_t>(channels) * (is_half ? 2 : 4);
  if (pixel_stride == 0) pixel_stride = pixel;
  if (pixel_stride < pixel || pixel_stride > kLargestStride)
    Fail(Code::kInvalidArgument, "pixels of {} bytes cannot have a stride of {}", pixel,
         pixel_stride);
  if (row_stride == 0) row_stride = width * pixel_stride;
  if (row_stride < width * pixel_stride || row_stride > kLargestStride) {
    Fail(Code::kInvalidArgument, "rows of {} bytes cannot have a stride of {}",
         width * pixel_stride, row_stride);
  }
  const bool is_empty = width * height == 0;
  return {.layout = {.struct_size = sizeof(rml_image),
                     .width = static_cast<uint32_t>(width),
                     .height = static_cast<uint32_t>(height),
                     .channels = static_cast<uint32_t>(channels),
                     .type = is_half ? RML_ELEMENT_FLOAT16 : RML_ELEMENT_FLOAT32,
                     .pixel_stride = static_cast<int64_t>(pixel_stride),
                     .row_stride = static_cast<int64_t>(row_stride)},
          .bytes = is_empty ? 0 : (height - 1) * row_stride + (width - 1) * pixel_stride + pixel};
}

bool Image::Overlaps(const Image& other) const {
  const std::less<> before;
  return before(memory.data, other.memory.data + other.bytes) &&
         before(other.memory.data, memory.data + bytes);
}

}  // namespace radeonml::oidn
