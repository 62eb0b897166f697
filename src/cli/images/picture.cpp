#include "cli/images/picture.h"

#include <algorithm>

#include "base/error.h"

namespace radeonml::cli {

void CheckImageSize(int64_t width, int64_t height) {
  if (std::min(width, height) >= 1 && std::max(width, height) <= RML_IMAGE_MAX_SIDE &&
      width * height <= RML_IMAGE_MAX_PIXELS) {
    return;
  }
  Fail(Status::kUnsupportedData,
       "an image of {}x{}: a side may have from 1 to {} pixels, and an image at most {}", width,
       height, RML_IMAGE_MAX_SIDE, RML_IMAGE_MAX_PIXELS);
}

Picture::Picture(int64_t columns, int64_t rows, int channel_count, rml_element_type element_type)
    : width(columns), height(rows), channels(channel_count), type(element_type) {
  CheckImageSize(width, height);
  pixels.resize(height * RowBytes());
}

size_t Picture::ChannelBytes() const {
  return type == RML_ELEMENT_FLOAT32 ? 4 : type == RML_ELEMENT_UINT8 ? 1 : 2;
}

rml_image Picture::View() {
  return {.struct_size = sizeof(rml_image),
          .width = static_cast<uint32_t>(width),
          .height = static_cast<uint32_t>(height),
          .channels = static_cast<uint32_t>(channels),
          .type = type,
          .encoding = encoding,
          .data = pixels.data()};
}

}  // namespace radeonml::cli
