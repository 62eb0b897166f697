#include "oidn/program/pixels.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "base/error.h"
#include "cli/files.h"
#include "cli/images/image_file.h"

namespace radeonml::oidn {
namespace {

using cli::ImageFormat;
using cli::Picture;

Picture Retyped(const Picture& picture, int channels, rml_element_type type) {
  Picture result(picture.width, picture.height, channels, type);
  for (int64_t y = 0; y < picture.height; ++y) result.Store(y, picture.Load(y));
  return result;
}

}  // namespace

Picture ReadPixels(const std::filesystem::path& path, bool as_half,
                   std::optional<cli::Guide> guide) {
  cli::ImageFile file(path);
  cli::Notes unsaid;
  const Picture picture =
      file.Read(file.Views({.guide = guide}, ImageFormat::kPfm, unsaid).front());
  return Retyped(picture, picture.format.Colors(),
                 as_half ? RML_ELEMENT_FLOAT16 : RML_ELEMENT_FLOAT32);
}

void CheckOutputName(const std::filesystem::path& path) {
  if (cli::FormatOfName(path)) return;
  Fail(Status::kBadParameter, "{} is not named .pfm, .exr, .hdr, .tif, .png or .jpg",
       path.string());
}

void WritePixels(const std::filesystem::path& path, const Picture& picture) {
  const ImageFormat format = *cli::FormatOfName(path);
  const bool has_bytes = format == ImageFormat::kPng || format == ImageFormat::kJpeg;
  Picture stored = Retyped(picture, format == ImageFormat::kRadiance ? 3 : picture.format.channels,
                           has_bytes ? RML_ELEMENT_UINT8 : RML_ELEMENT_FLOAT32);
  cli::ReplaceFile(path, cli::EncodePictures({&stored, 1}, format));
}

double ErrorOf(const Picture& picture, const Picture& reference) {
  if (picture.width != reference.width || picture.height != reference.height)
    Fail(Status::kBadParameter, "the reference has another size than the result");
  double sum = 0;
  for (int64_t y = 0; y < picture.height; ++y) {
    const std::vector<cli::Rgba> ours = picture.Load(y);
    const std::vector<cli::Rgba> theirs = reference.Load(y);
    for (size_t x = 0; x < ours.size(); ++x) {
      for (size_t c = 0; c < 3; ++c)
        sum += std::pow((ours[x][c] - theirs[x][c]) / std::max(std::abs(theirs[x][c]), 1.0F), 2);
    }
  }
  return std::sqrt(sum / static_cast<double>(3 * picture.width * picture.height));
}

}  // namespace radeonml::oidn
