#pragma once

#include <cstdint>
#include <optional>

#include "cli/images/formats.h"
#include "cli/images/framing.h"
#include "cli/images/picture.h"

namespace radeonml::cli {

/// Takes a picture from one file format, through a filter, to another. The picture is filtered in
/// its own colour space and converted afterwards.
class Conversion {
 public:
  struct Target {
    ImageFormat format;
    std::optional<Scale> scale;  ///< Of an upscaler.
    int bits = 0;                ///< Bits per channel of a PNG or TIFF, or 0 for the default.
  };

  /// `source` is upright.
  Conversion(Picture source, ImageFormat from, const Target& target);

  const Picture& source() const { return source_; }
  /// Whether signed floats stay such, and integers stay integers.
  bool KeepsKindOfNumber() const {
    return source_.format.IsInteger() == stored_.IsInteger() &&
           target_.format != ImageFormat::kRadiance;
  }
  /// The filter reads `Input` and writes into a `Canvas`.
  Picture& Input() { return input_ ? *input_ : source_; }
  Picture Canvas();
  /// What the result covers, in the pixels of its file.
  Rectangle Window() const;
  /// Converts the result for the target's encoder. Its notes say what the format could not hold.
  Picture Finished(Picture canvas);

 private:
  Picture InStoredFormat(Picture canvas, Notes& notes) const;
  /// Removes the metadata that the target's format cannot hold, with a note.
  void Translate(Description& about) const;

  Picture source_;
  ImageFormat from_;
  Target target_;
  PixelFormat stored_;
  bool is_opaque_;
  std::optional<Picture> input_;  ///< Set only if the source has straight alpha.
};

/// Converts an albedo, if necessary, to an encoding that the library reads: linear or sRGB.
Picture AsAlbedo(Picture picture);

}  // namespace radeonml::cli
