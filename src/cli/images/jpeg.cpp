#include <array>
#include <cstdio>  // jpeglib.h needs it first.
#include <cstdlib>
#include <memory>

#include "base/error.h"
#include "cli/images/picture.h"

// clang-format off
#include <jpeglib.h>
#include <jerror.h>
// clang-format on

namespace radeonml::cli {
namespace {

constexpr int kQuality = 95;
/// Exif and XMP, a colour profile, IPTC, and comments.
constexpr std::array kKept = {JPEG_APP0 + 1, JPEG_APP0 + 2, JPEG_APP0 + 13, JPEG_COM};

[[noreturn]] void Throw(j_common_ptr codec) {
  std::array<char, JMSG_LENGTH_MAX> message{};
  codec->err->format_message(codec, message.data());
  Fail(Status::kBadParameter, "JPEG: {}", message.data());
}

/// Where pixels are missing, libjpeg only warns, and makes them grey.
void Hear(j_common_ptr codec, int /*level*/) {
  const int code = codec->err->msg_code;
  if (code == JWRN_JPEG_EOF || code == JWRN_HIT_MARKER || code == JWRN_HUFF_BAD_CODE) Throw(codec);
}

template <typename State>
class Codec : public State {
 public:
  Codec() : State{} {
    this->err = jpeg_std_error(&errors_);
    errors_.error_exit = Throw;
    errors_.emit_message = Hear;
  }
  ~Codec() { jpeg_destroy(reinterpret_cast<j_common_ptr>(static_cast<State*>(this))); }
  Codec(const Codec&) = delete;
  Codec& operator=(const Codec&) = delete;

 private:
  jpeg_error_mgr errors_{};
};

}  // namespace

Picture DecodeJpeg(std::string_view file) {
  Codec<jpeg_decompress_struct> codec;
  jpeg_create_decompress(&codec);
  jpeg_mem_src(&codec, reinterpret_cast<const unsigned char*>(file.data()), file.size());
  for (const int marker : kKept) jpeg_save_markers(&codec, marker, 0xFFFF);
  jpeg_read_header(&codec, TRUE);
  if (codec.num_components != 1 && codec.num_components != 3) {
    Fail(Status::kUnsupportedData, "it is a JPEG of {} inks; save it as RGB", codec.num_components);
  }
  Picture picture(codec.image_width, codec.image_height, codec.num_components, RML_ELEMENT_UINT8);
  for (jpeg_saved_marker_ptr marker = codec.marker_list; marker != nullptr; marker = marker->next) {
    picture.metadata.push_back(
        {{static_cast<char>(marker->marker)}, {marker->data, marker->data + marker->data_length}});
  }
  jpeg_start_decompress(&codec);
  for (int64_t y = 0; y < picture.height; ++y) {
    JSAMPROW row = picture.Row(y);
    jpeg_read_scanlines(&codec, &row, 1);
  }
  return picture;
}

std::string EncodeJpeg(Picture& picture) {
  unsigned char* bytes = nullptr;
  unsigned long size = 0;
  Codec<jpeg_compress_struct> codec;
  jpeg_create_compress(&codec);
  codec.image_width = picture.width;
  codec.image_height = picture.height;
  codec.input_components = picture.channels;
  codec.in_color_space = picture.channels == 1 ? JCS_GRAYSCALE : JCS_RGB;
  jpeg_set_defaults(&codec);
  jpeg_set_quality(&codec, kQuality, TRUE);
  codec.comp_info[0].h_samp_factor = codec.comp_info[0].v_samp_factor = 1;  // Full colour detail.
  jpeg_mem_dest(&codec, &bytes, &size);
  jpeg_start_compress(&codec, TRUE);
  for (const auto& [tag, contents] : picture.metadata) {
    jpeg_write_marker(&codec, static_cast<unsigned char>(tag[0]),
                      reinterpret_cast<const JOCTET*>(contents.data()), contents.size());
  }
  for (int64_t y = 0; y < picture.height; ++y) {
    JSAMPROW row = picture.Row(y);
    jpeg_write_scanlines(&codec, &row, 1);
  }
  jpeg_finish_compress(&codec);
  const std::unique_ptr<unsigned char, void (*)(void*)> owner(bytes, std::free);
  return {bytes, bytes + size};
}

}  // namespace radeonml::cli
