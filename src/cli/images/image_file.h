// Image files of any format. Every fault is thrown in the name of its file.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "cli/images/exr.h"
#include "cli/images/layers.h"
#include "cli/images/picture.h"

namespace radeonml::cli {

enum class ImageFormat : uint8_t { kExr, kJpeg, kPfm, kPng };

std::optional<ImageFormat> FormatOfName(const std::filesystem::path& path);

class ImageFile {
 public:
  /// Its contents tell its format.
  explicit ImageFile(const std::filesystem::path& path);

  /// An empty `name` chooses by the usual names. A format without layers has one, with no name.
  Layer Color(const std::string& name) const;
  /// One that lies beside the colour.
  std::optional<Layer> GuideOf(const Layer& color, Guide guide, const std::string& name) const;
  /// Of a file that was given as that guide.
  Layer AsGuide(const Layer& color, Guide guide, const std::string& name) const;
  Picture Read(const Layer& layer);

  /// Memory for the filtered `color`, as `format` stores it. `bits` is of a PNG, or 0.
  Picture Canvas(const Picture& color, int64_t scale, ImageFormat format, int bits) const;
  /// In this file's own format, the result has its other layers and its metadata too.
  std::string Encode(const Layer& layer, Picture& canvas, ImageFormat format);

 private:
  template <typename Function>
  auto Naming(const Function& function) const;

  std::filesystem::path path_;
  std::string contents_;
  ImageFormat format_;
  std::optional<ExrFile> exr_;
  std::vector<Layer> layers_ = {Layer{}};
};

}  // namespace radeonml::cli
