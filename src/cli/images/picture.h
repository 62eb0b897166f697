// One layer of an image file in memory, and the formats that hold only one.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "rml/RadeonML_filter.h"

namespace radeonml::cli {

/// Throws for an image beyond the library's limits.
void CheckImageSize(int64_t width, int64_t height);

/// Rows from the top, with no gaps.
struct Picture {
  /// A PNG's chunk or a JPEG's marker.
  struct Metadata {
    std::string tag;
    std::string contents;
  };

  Picture(int64_t columns, int64_t rows, int channel_count, rml_element_type element_type);

  size_t ChannelBytes() const;
  size_t RowBytes() const { return width * channels * ChannelBytes(); }
  unsigned char* Row(int64_t y) { return pixels.data() + y * RowBytes(); }
  rml_image View();

  int64_t width;
  int64_t height;
  int channels;
  rml_element_type type;
  rml_encoding encoding = RML_ENCODING_USUAL;
  std::optional<std::array<int, 2>> corner;  ///< Of an OpenEXR data window.
  std::vector<unsigned char> pixels;
  std::vector<Metadata> metadata;
};

/// float32, with one channel or three.
Picture DecodePfm(std::string_view file);
std::string EncodePfm(Picture& picture);
/// uint8 or uint16.
Picture DecodePng(std::string_view file);
std::string EncodePng(Picture& picture);
/// uint8, with one channel or three.
Picture DecodeJpeg(std::string_view file);
std::string EncodeJpeg(Picture& picture);

}  // namespace radeonml::cli
