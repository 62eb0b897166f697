#include "cli/images/image_file.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <iterator>
#include <string_view>
#include <utility>

#include "cli/files.h"
#include "cli/images/codecs.h"
#include "cli/images/framing.h"

namespace radeonml::cli {
namespace {

using enum ImageFormat;

/// Every page is filtered, like the views of a stereo file.
std::vector<Layer> PagesOf(std::string_view tiff) {
  const std::vector<int> directories = TiffPages(tiff);
  std::vector<Layer> pages;
  for (const int directory : directories) {
    const std::string name = directories.size() > 1 ? fmt::format("page {}", pages.size() + 1) : "";
    pages.push_back({.name = name, .part = directory, .view = name});
  }
  return pages;
}

}  // namespace

ImageFile::ImageFile(const std::filesystem::path& path)
    : path_(path),
      contents_(ReadFile(path)),
      format_(Naming([&] { return FormatOfContents(contents_); })) {
  Naming([&] {
    if (format_ == kExr) layers_ = exr_.emplace(std::exchange(contents_, {})).layers();
    if (format_ == kTiff) layers_ = PagesOf(contents_);
  });
}

std::vector<Layer> ImageFile::Views(const LayerChoice& choice, ImageFormat to, Notes& notes) const {
  std::vector<Layer> views = Naming([&] { return ChosenLayers(layers_, choice, notes); });
  if (to == kExr && exr_) return views;
  for (const Layer& other : views) {
    if (!exr_ || other.view != views[0].view || other.name == views[0].name) continue;
    Fail(Status::kBadParameter,
         "{}: {} holds one layer, but {:?} and {:?} are chosen; write an .exr", path_.string(),
         NameOf(to), views[0].name, other.name);
  }
  if (exr_ && exr_->HasMoreThan(views)) {
    notes.insert(fmt::format("{} cannot hold other layers, so they are left out", NameOf(to)));
  }
  if (to != format_ && views.size() > 1) {
    std::vector<std::string> others;
    for (const Layer& view : std::span(views).subspan(1)) others.push_back(view.view);
    notes.insert(fmt::format("this {} holds one view, so it leaves out {:?}; --layer chooses",
                             NameOf(to), fmt::join(others, ", ")));
    views.resize(1);
  } else if (!exr_ && views.size() < layers_.size()) {
    notes.emplace("the TIFF's other pages are left out");
  }
  return views;
}

std::vector<Layer> ImageFile::LayersFor(Guide guide) const {
  if (!exr_ || guide == Guide::kAlbedo || guide == Guide::kNormal) return layers_;
  std::vector<Layer> layers;
  for (const PartNames& part : exr_->Parts()) {
    std::ranges::move(guide == Guide::kMotion ? MotionLayersOf(part) : DepthLayersOf(part),
                      std::back_inserter(layers));
  }
  return layers;
}

std::optional<Layer> ImageFile::GuideOf(const Layer& color, Guide guide,
                                        const std::string& name) const {
  return Naming([&] { return GuideLayer(LayersFor(guide), guide, color, name); });
}

Layer ImageFile::AsGuide(const Layer& color, Guide guide, const std::string& name) const {
  return Naming([&] { return OnlyGuideLayer(LayersFor(guide), guide, color, name); });
}

Picture ImageFile::Read(const Layer& layer) {
  return Upright(Naming([&] {
    switch (format_) {
      case kExr: return exr_->Read(layer);
      case kJpeg: return DecodeJpeg(contents_);
      case kPfm: return DecodePfm(contents_);
      case kPng: return DecodePng(contents_);
      case kRadiance: return DecodeRadiance(contents_);
      default: return DecodeTiff(contents_, layer.part);
    }
  }));
}

void ImageFile::ScaleLengths(const Layer& layer, Picture& picture, Scale scale) const {
  if (exr_) exr_->ScaleLengths(layer, picture, scale);
}

std::string ImageFile::Encode(std::span<const Layer> views, std::span<Picture> pictures,
                              ImageFormat to, Scale scale) {
  return Naming([&] {
    return to == kExr && exr_ ? exr_->With(views, pictures, scale) : EncodePictures(pictures, to);
  });
}

std::string EncodePictures(std::span<Picture> pictures, ImageFormat to) {
  switch (to) {
    case kExr: return EncodeExr(pictures[0]);
    case kJpeg: return EncodeJpeg(pictures[0]);
    case kPfm: return EncodePfm(pictures[0]);
    case kPng: return EncodePng(pictures[0]);
    case kRadiance: return EncodeRadiance(pictures[0]);
    default: return EncodeTiff(pictures);
  }
}

}  // namespace radeonml::cli
