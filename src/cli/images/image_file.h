// Image files of any format. Every error names the file.
#pragma once

#include <cstdint>
#include <exception>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/error.h"
#include "cli/images/exr.h"
#include "cli/images/formats.h"
#include "cli/images/layer_choice.h"
#include "cli/images/picture.h"

namespace radeonml::cli {

/// Only a TIFF holds more than the first.
std::string EncodePictures(std::span<Picture> pictures, ImageFormat to);

class ImageFile {
 public:
  /// Detects the format from the file's contents.
  explicit ImageFile(const std::filesystem::path& path);

  ImageFormat format() const { return format_; }
  /// Returns the views of the chosen layers that format `to` can hold, and notes what it cannot. A
  /// format without layers has one unnamed view.
  std::vector<Layer> Views(const LayerChoice& choice, ImageFormat to, Notes& notes) const;
  /// Finds a guide in the same file as the colour.
  std::optional<Layer> GuideOf(const Layer& color, Guide guide, const std::string& name) const;
  /// Finds the guide in a separate file that was given for it.
  Layer AsGuide(const Layer& color, Guide guide, const std::string& name) const;
  /// Whether two layers are known to cover the same pixels.
  bool HaveOneWindow(const Layer& a, const Layer& b) const {
    return a.part == b.part || (exr_ && exr_->HaveOneWindow(a, b));
  }
  /// Reads the layer and turns it upright.
  Picture Read(const Layer& layer);

  /// For a layer that was enlarged: multiplies those of its channels that are measured in pixels.
  void ScaleLengths(const Layer& layer, Picture& picture, Scale scale) const;
  /// From OpenEXR to OpenEXR, the result has the other layers too.
  std::string Encode(std::span<const Layer> views, std::span<Picture> pictures, ImageFormat to,
                     Scale scale);

  /// Calls `function`, and adds this file's name to its errors.
  template <typename Function>
  auto Naming(const Function& function) const {
    try {
      return function();
    } catch (const std::exception& error) {
      Fail(Status::kBadParameter, "{}: {}", path_.string(), error.what());
    }
  }

 private:
  /// Those that could hold a guide.
  std::vector<Layer> LayersFor(Guide guide) const;

  std::filesystem::path path_;
  std::string contents_;
  ImageFormat format_;
  std::optional<ExrFile> exr_;
  std::vector<Layer> layers_ = {Layer{}};
};

}  // namespace radeonml::cli
