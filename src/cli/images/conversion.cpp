#include "cli/images/conversion.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "cli/images/color_space.h"
#include "cli/images/exif.h"
#include "cli/images/framing.h"
#include "cli/images/straight_alpha.h"

namespace radeonml::cli {
namespace {

using enum ImageFormat;

Picture Linear(const Picture& picture) {
  PixelFormat format = PixelFormat::Usual(picture.format.channels, RML_ELEMENT_FLOAT32);
  format.is_premultiplied = picture.format.is_premultiplied;
  return Recoded(picture, format);
}

/// The library assumes that display-encoded colour ends at white, but floats may exceed it.
Picture LinearIfFloat(Picture picture) {
  if (picture.format.IsInteger() || picture.format.color.IsLinear()) return picture;
  return Linear(picture);
}

}  // namespace

Conversion::Conversion(Picture source, ImageFormat from, const Target& target)
    : source_(LinearIfFloat(std::move(source))),
      from_(from),
      target_(target),
      stored_(StoredFormat(source_.format, from, target.format, target.bits)),
      is_opaque_(source_.IsOpaque()) {
  if (is_opaque_) {
    source_.format.is_premultiplied = stored_.is_premultiplied;
  } else if (!source_.format.is_premultiplied && stored_.HasAlpha()) {
    input_ = WithoutHiddenColor(source_, target.scale.has_value());
  } else if (!source_.format.is_premultiplied) {
    PixelFormat bare = source_.format;
    bare.channels = bare.Colors();
    input_ = Recoded(source_, bare);
  }
}

Picture Conversion::Canvas() {
  PixelFormat format = Input().format;
  if (!stored_.HasAlpha()) {
    format.channels = format.Colors();
    format.is_premultiplied = stored_.is_premultiplied;
  }
  // The library writes the stored values itself, unless there is more to do or something to clip.
  const bool may_clip = stored_.IsInteger() && !format.IsInteger();
  format.type = stored_.type;
  if (format != stored_ || may_clip || input_) format.type = RML_ELEMENT_FLOAT32;
  return {Window().width, Window().height, format};
}

Rectangle Conversion::Window() const {
  const auto& windows = source_.about.windows;
  return target_.scale.value_or(Scale()).Of(
      windows ? windows->data : Rectangle{0, 0, source_.width, source_.height});
}

Picture Conversion::Finished(Picture canvas) {
  if (input_ && stored_.HasAlpha()) canvas = WithHiddenColor(canvas, *input_, source_);
  Description about = source_.about;
  Picture picture = InStoredFormat(std::move(canvas), about.notes);
  const bool keeps_format = target_.format == from_;
  if (!keeps_format && about.windows && about.windows->data != about.windows->display) {
    const Rectangle display = target_.scale.value_or(Scale()).Of(about.windows->display);
    picture = Cropped(
        picture, {display.x - Window().x, display.y - Window().y, display.width, display.height});
  }
  if (!keeps_format) Translate(about);
  picture.about = std::move(about);
  picture = AsStored(std::move(picture));
  UpdateExif(picture);
  return picture;
}

Picture Conversion::InStoredFormat(Picture canvas, Notes& notes) const {
  const char* name = NameOf(target_.format);
  if (!is_opaque_ && !stored_.HasAlpha()) {
    notes.insert(fmt::format("{} cannot hold alpha, so it is left out", name));
  }
  if (canvas.format == stored_ && target_.format != kRadiance) return canvas;
  Excess excess;
  Picture picture = Recoded(canvas, stored_, &excess);
  excess.is_bright &= stored_.IsInteger();
  excess.is_negative &= stored_.IsInteger() || target_.format == kRadiance;
  if (!excess.is_bright && !excess.is_negative) return picture;
  // A network's overshoot at an edge is not worth a note.
  Excess given;
  Recoded(source_, stored_, &given);
  if (excess.is_bright && given.is_bright) {
    notes.insert(fmt::format("HDR colour, brighter than white{}, is clipped in this {}",
                             stored_.HasAlpha() ? " or than its alpha" : "", name));
  }
  if (excess.is_negative && given.is_negative) {
    notes.insert(fmt::format("negative colour, outside sRGB's gamut, is clipped in this {}", name));
  }
  return picture;
}

void Conversion::Translate(Description& about) const {
  const ImageFormat to = target_.format;
  const auto left_out = [&](const char* what) {
    about.notes.insert(fmt::format("{} cannot hold {}, so it is left out", NameOf(to), what));
  };
  if (about.windows && !Contains(about.windows->display, about.windows->data)) {
    left_out("overscan outside the display window");
  }
  if (about.density.is_per_inch && (to == kPfm || to == kRadiance)) left_out("a density");
  if (about.density.x != about.density.y && to == kPfm) left_out("a pixel's aspect ratio");

  constexpr size_t kLongestJpegExif = 65527;
  const bool keeps_exif = to == kPng || (to == kJpeg && about.exif.size() <= kLongestJpegExif);
  if (std::ranges::any_of(about.metadata, &Description::Metadata::is_text) ||
      (!keeps_exif && SaysMoreThanGeometry(about.exif))) {
    about.notes.insert(
        fmt::format("the text of {} metadata is not carried into {}", NameOf(from_), NameOf(to)));
  }
  if (!keeps_exif) about.exif.clear();
  about.metadata.clear();
  about.orientation = 1;  // Many programs ignore the tag in any format but JPEG.
}

Picture AsAlbedo(Picture picture) {
  const ColorSpace& color = picture.format.color;
  const bool is_srgb =
      color.transfer == Transfer::kSrgb && color.profile.empty() && !color.is_narrow;
  if (color.IsLinear() || is_srgb) return picture;
  return Linear(picture);
}

}  // namespace radeonml::cli
