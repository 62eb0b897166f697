#include "cli/images/image_file.h"

#include <cctype>
#include <exception>
#include <map>
#include <string_view>
#include <utility>

#include "base/error.h"
#include "cli/files.h"

namespace radeonml::cli {
namespace {

using enum ImageFormat;

ImageFormat FormatOfContents(std::string_view file) {
  if (file.starts_with("\x76\x2F\x31\x01")) return kExr;
  if (file.starts_with("\xFF\xD8")) return kJpeg;
  if (file.starts_with("PF") || file.starts_with("Pf")) return kPfm;
  if (file.starts_with("\x89PNG")) return kPng;
  Fail(Status::kUnsupportedData, "it is {}",
       file.empty() ? "empty" : "not OpenEXR, PFM, PNG or JPEG");
}

rml_element_type StoredType(ImageFormat format, rml_element_type given, int bits) {
  const bool is_short = given == RML_ELEMENT_UINT8 || given == RML_ELEMENT_FLOAT16;
  const bool is_deep = bits == 0 ? given == RML_ELEMENT_UINT16 : bits == 16;
  switch (format) {
    case kExr: return is_short ? RML_ELEMENT_FLOAT16 : RML_ELEMENT_FLOAT32;
    case kPfm: return RML_ELEMENT_FLOAT32;
    case kPng: return is_deep ? RML_ELEMENT_UINT16 : RML_ELEMENT_UINT8;
    default: return RML_ELEMENT_UINT8;
  }
}

}  // namespace

std::optional<ImageFormat> FormatOfName(const std::filesystem::path& path) {
  const std::map<std::string, ImageFormat> formats = {
      {".exr", kExr}, {".jpeg", kJpeg}, {".jpg", kJpeg}, {".pfm", kPfm}, {".png", kPng}};
  std::string extension = path.extension().string();
  for (char& c : extension) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  const auto found = formats.find(extension);
  return found != formats.end() ? std::optional(found->second) : std::nullopt;
}

template <typename Function>
auto ImageFile::Naming(const Function& function) const {
  try {
    return function();
  } catch (const std::exception& error) {
    Fail(Status::kBadParameter, "{}: {}", path_.string(), error.what());
  }
}

ImageFile::ImageFile(const std::filesystem::path& path)
    : path_(path),
      contents_(ReadFile(path)),
      format_(Naming([&] { return FormatOfContents(contents_); })) {
  if (format_ != kExr) return;
  Naming([&] { layers_ = exr_.emplace(std::exchange(contents_, {})).layers(); });
}

Layer ImageFile::Color(const std::string& name) const {
  return Naming([&] { return name.empty() ? ColorLayer(layers_) : NamedLayer(layers_, name); });
}

std::optional<Layer> ImageFile::GuideOf(const Layer& color, Guide guide,
                                        const std::string& name) const {
  return Naming([&] {
    return name.empty() ? GuideLayer(layers_, guide, color.name) : NamedLayer(layers_, name);
  });
}

Layer ImageFile::AsGuide(const Layer& color, Guide guide, const std::string& name) const {
  if (std::optional<Layer> layer = GuideOf(color, guide, name)) return *layer;
  return Naming([&] {
    if (layers_.size() > 1) RefuseToGuess(layers_, fmt::format("--{}-layer", NameOf(guide)));
    return ColorLayer(layers_);
  });
}

Picture ImageFile::Read(const Layer& layer) {
  return Naming([&] {
    if (exr_) return exr_->Read(layer);
    return (format_ == kPng ? DecodePng : format_ == kPfm ? DecodePfm : DecodeJpeg)(contents_);
  });
}

Picture ImageFile::Canvas(const Picture& color, int64_t scale, ImageFormat format, int bits) const {
  const bool drops_alpha = color.channels % 2 == 0 && (format == kPfm || format == kJpeg);
  Picture canvas = Naming([&] {
    return Picture(color.width * scale, color.height * scale,
                   color.channels - (drops_alpha ? 1 : 0), StoredType(format, color.type, bits));
  });
  if (format == format_) {
    canvas.encoding = color.encoding;
    canvas.metadata = color.metadata;
  }
  return canvas;
}

std::string ImageFile::Encode(const Layer& layer, Picture& canvas, ImageFormat format) {
  return Naming([&] {
    if (format == kExr) return exr_ ? exr_->With(layer, canvas) : EncodeExr(canvas);
    return (format == kPng ? EncodePng : format == kPfm ? EncodePfm : EncodeJpeg)(canvas);
  });
}

}  // namespace radeonml::cli
