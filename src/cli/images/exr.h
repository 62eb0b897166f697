#pragma once

#include <memory>
#include <string>
#include <vector>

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
  /// Its data window, in float16 if all its channels are, and else in float32.
  Picture Read(const Layer& layer);
  /// The whole file with `picture` in place of a layer. If that is larger, so are the windows, and
  /// all other channels repeat their pixels.
  std::string With(const Layer& layer, Picture& picture);

 private:
  struct Source;

  std::unique_ptr<Source> source_;
  std::vector<Layer> layers_;
};

std::string EncodeExr(Picture& picture);

}  // namespace radeonml::cli
