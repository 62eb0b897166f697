#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "cli/images/framing.h"
#include "cli/images/layers.h"
#include "cli/images/picture.h"

namespace radeonml::cli {

class ExrFile {
 public:
  explicit ExrFile(const std::string& contents);
  ~ExrFile();
  ExrFile(const ExrFile&) = delete;
  ExrFile& operator=(const ExrFile&) = delete;

  const std::vector<Layer>& layers() const { return layers_; }
  std::vector<PartNames> Parts() const;
  /// Whether it has channels that are in none of `layers`.
  bool HasMoreThan(std::span<const Layer> layers) const;
  bool HaveOneWindow(const Layer& a, const Layer& b) const;
  /// Reads the layer's data window, as float16 if all its channels are and otherwise as float32.
  Picture Read(const Layer& layer);
  /// The whole file with `pictures` in place of `layers`. The windows and the motion vectors are
  /// scaled as they were, and all other channels repeat their pixels.
  std::string With(std::span<const Layer> layers, std::span<Picture> pictures, Scale scale);
  /// For a layer that was enlarged: multiplies those of its channels that are measured in pixels.
  void ScaleLengths(const Layer& layer, Picture& picture, Scale scale) const;

 private:
  struct Source;

  std::unique_ptr<Source> source_;
  std::vector<Layer> layers_;
};

std::string EncodeExr(Picture& picture);

}  // namespace radeonml::cli
