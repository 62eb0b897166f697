#include "cli/images/frame_source.h"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>

#include "base/error.h"
#include "cli/images/framing.h"

namespace radeonml::cli {
namespace {

/// The first `channels` of a picture, as floats.
Picture Numbers(const Picture& picture, int channels) {
  Picture numbers(picture.width, picture.height, channels, RML_ELEMENT_FLOAT32);
  for (int64_t y = 0; y < picture.height; ++y) {
    std::vector<Rgba> row = picture.Load(y);
    // A second channel of two is held as alpha.
    for (Rgba& pixel : row) pixel[3] = pixel[picture.format.channels == 2 ? 3 : 1];
    numbers.Store(y, row);
  }
  return numbers;
}

class FrameReader {
 public:
  FrameReader(const FrameFiles& files, const FilterOptions& options, const rml_filter_info& model)
      : files_(files), options_(options), model_(model) {}

  FrameSource Read() {
    LayerChoice choice{options_.layers};
    if (options_.content == RML_CONTENT_ALBEDO) choice.guide = Guide::kAlbedo;
    if (options_.content == RML_CONTENT_NORMAL) choice.guide = Guide::kNormal;
    layers_ = file_->Views(choice, *FormatOfName(files_.output), notes_);
    RecordLayers();
    std::deque<Batch> batches = Batches();
    for (Batch& batch : batches) {
      for (const Layer& layer : batch.layers) batch.colors.push_back(ReadColor(layer));
      const Picture& color = batch.colors[0].source();
      for (const auto& [guide, layer] : batch.guide_layers)
        batch.guides.emplace(guide, ReadGuide(guide, layer, color));
      if (options_.IsTemporal()) CompleteClues(batch);
    }
    return {std::move(file_), std::move(batches), std::move(record_), std::move(notes_)};
  }

 private:
  void RecordLayers() {
    record_["layers"]["color"] = layers_[0].name;
    std::vector<std::string> views;
    for (const Layer& layer : layers_) {
      if (std::ranges::count(views, layer.view) == 0) views.push_back(layer.view);
    }
    if (views.size() > 1) record_["views"] = views;
    if (views.size() == layers_.size()) return;
    for (const Layer& layer : layers_) record_["filtered"].push_back(layer.name);
  }

  std::deque<Batch> Batches() {
    std::deque<Batch> batches;
    for (const Layer& layer : layers_) {
      const std::map<Guide, Layer> guides = GuidesOf(layer);
      const auto shared = std::ranges::find_if(batches, [&](const Batch& batch) {
        return batch.layers[0].view == layer.view && file_->HaveOneWindow(batch.layers[0], layer) &&
               batch.guide_layers == guides;
      });
      (shared != batches.end() ? *shared : batches.emplace_back(Batch{guides}))
          .layers.push_back(layer);
    }
    return batches;
  }

  bool HasOwnFile(Guide guide) const { return files_.guides.contains(guide); }

  ImageFile& FileOf(Guide guide) {
    if (!HasOwnFile(guide)) return *file_;
    return guide_files_.try_emplace(guide, files_.guides.at(guide)).first->second;
  }

  bool IsUsed(Guide guide) const {
    if (guide == Guide::kAlbedo) return model_.takes_albedo == RML_TRUE;
    if (guide == Guide::kNormal) return model_.takes_normal == RML_TRUE;
    // A shot's first frame has nothing to point back to, so it may lack that file.
    return options_.IsTemporal() &&
           (guide == Guide::kDepth || files_.has_previous || !HasOwnFile(guide) ||
            std::filesystem::exists(files_.guides.at(guide)));
  }

  std::map<Guide, Layer> GuidesOf(const Layer& color) {
    std::map<Guide, Layer> guides;
    for (const Guide guide : {Guide::kAlbedo, Guide::kNormal, Guide::kMotion, Guide::kDepth}) {
      if (!IsUsed(guide)) continue;
      if (const std::optional<Layer> layer = FindGuide(color, guide)) guides.emplace(guide, *layer);
    }
    if (model_.guides_are_optional == RML_TRUE && !guides.contains(Guide::kAlbedo) &&
        guides.erase(Guide::kNormal) > 0) {
      notes_.emplace("the default denoiser uses a normal only together with an albedo");
    }
    for (const auto& [guide, layer] : guides) {
      if (&color != layers_.data()) break;
      record_["layers"][NameOf(guide)] =
          HasOwnFile(guide) ? files_.guides.at(guide).string() : layer.name;
    }
    return guides;
  }

  std::optional<Layer> FindGuide(const Layer& color, Guide guide) {
    const std::string& name = OptionsOf(guide, options_).layer;
    std::optional<Layer> layer = HasOwnFile(guide) ? FileOf(guide).AsGuide(color, guide, name)
                                                   : file_->GuideOf(color, guide, name);
    // A guide that names no view cannot line up with more than one.
    const bool is_other_view = color.view != layers_[0].view;
    if (layer && (!layer->view.empty() || !is_other_view)) return layer;

    const bool is_needed = model_.guides_are_optional == RML_FALSE &&
                           (guide == Guide::kAlbedo || guide == Guide::kNormal);
    if (record_["layers"].contains(NameOf(guide))) {
      const std::string lack =
          fmt::format("the {} {:?} has no {} of its own", is_other_view ? "view" : "layer",
                      is_other_view ? color.view : color.name, NameOf(guide));
      if (is_needed) Fail(Status::kBadParameter, "{}: {}", files_.image.string(), lack);
      notes_.insert(lack + ", so it is filtered without one");
    }
    if (is_needed) {
      Fail(Status::kBadParameter,
           "{0}: the model needs its {1}, and no layer has a usual name for that. Give --{1} FILE "
           "or --{1}-layer NAME",
           files_.image.string(), NameOf(guide));
    }
    if (guide == Guide::kMotion) {
      notes_.emplace(
          "without motion vectors, only what stands still gains from other frames; give --motion "
          "FILE or --motion-layer NAME");
    }
    if (&color == layers_.data()) record_["missing_guides"].push_back(NameOf(guide));
    return std::nullopt;
  }

  Conversion ReadColor(const Layer& layer) {
    Conversion::Target target{.format = *FormatOfName(files_.output), .bits = options_.bits};
    if (options_.enlarges) target.scale = Scale{options_.scale.value_or(model_.scale)};
    Conversion conversion(file_->Read(layer), file_->format(), target);
    const bool holds_vectors = options_.content == RML_CONTENT_NORMAL ||
                               options_.content == RML_CONTENT_DIRECTIONAL_LIGHTMAP;
    // Converting them would treat them as colour, and clip their signs.
    if (holds_vectors && !conversion.KeepsKindOfNumber()) {
      Fail(Status::kBadParameter,
           "{}: it holds vectors, whose signs would be lost. Write floats as floats, in OpenEXR, "
           "PFM or TIFF, and integers as integers",
           files_.image.string());
    }
    return conversion;
  }

  Picture ReadGuide(Guide guide, const Layer& layer, const Picture& color) {
    Picture picture = LinedUp(FileOf(guide).Read(layer), color);
    const std::string where = HasOwnFile(guide) ? files_.guides.at(guide).string()
                                                : fmt::format("layer {:?}", layer.name);
    if (picture.width != color.width || picture.height != color.height) {
      Fail(Status::kBadParameter,
           "{} is {}x{}, but its {}, {}, is {}x{}: a guide must have the image's size",
           files_.image.string(), color.width, color.height, NameOf(guide), where, picture.width,
           picture.height);
    }
    const auto& ours = color.about.windows;
    const auto& theirs = picture.about.windows;
    if (ours && theirs && ours->data != theirs->data) {
      Fail(Status::kBadParameter,
           "the data window of {} starts at [{}, {}], but that of its {} at [{}, {}]",
           files_.image.string(), ours->data.x, ours->data.y, NameOf(guide), theirs->data.x,
           theirs->data.y);
    }
    if (guide == Guide::kMotion && (picture.format.IsInteger() || picture.format.channels < 2)) {
      Fail(Status::kBadParameter, "the motion of {}, {}, needs two channels of floats",
           files_.image.string(), where);
    }
    if (guide == Guide::kAlbedo) return AsAlbedo(std::move(picture));
    if (guide == Guide::kNormal) return picture;
    return Numbers(picture, guide == Guide::kMotion ? 2 : 1);
  }

  void CompleteClues(Batch& batch) const {
    const Picture& color = batch.colors[0].source();
    batch.guides.try_emplace(Guide::kMotion, color.width, color.height, 2, RML_ELEMENT_FLOAT32);
    batch.guides.try_emplace(Guide::kDepth, color.width, color.height, 1, RML_ELEMENT_FLOAT32);
    const auto motion = batch.guide_layers.find(Guide::kMotion);
    if (motion != batch.guide_layers.end()) {
      // In Blender and in Nuke, y points up.
      const std::string role = Words(motion->second.stem).role;
      if (role == "vector" || role == "backward") batch.motion_scale = {1, -1};
    }
    batch.motion_scale = options_.motion_scale.value_or(batch.motion_scale);
  }

  const FrameFiles& files_;
  const FilterOptions& options_;
  const rml_filter_info& model_;
  std::unique_ptr<ImageFile> file_ = std::make_unique<ImageFile>(files_.image);
  std::map<Guide, ImageFile> guide_files_;
  std::vector<Layer> layers_;
  Json record_;
  Notes notes_;
};

}  // namespace

FrameSource ReadFrame(const FrameFiles& files, const FilterOptions& options,
                      const rml_filter_info& model) {
  return FrameReader(files, options, model).Read();
}

BatchView::BatchView(Batch& batch) {
  for (Conversion& color : batch.colors) colors_.push_back(color.Input().View());
  for (const rml_image& color : colors_) layers.push_back(rmlLayer(&color, nullptr, nullptr));
  for (auto& [guide, picture] : batch.guides) guides_[guide] = picture.View();
}

rml_frame BatchView::Frame() const {
  const auto guide = [&](Guide which) {
    return guides_.contains(which) ? &guides_.at(which) : nullptr;
  };
  rml_frame frame =
      rmlFrame(layers[0].color, guide(Guide::kAlbedo), guide(Guide::kNormal), layers[0].output);
  frame.num_layers = layers.size() - 1;
  frame.layers = layers.data() + 1;
  frame.motion = guide(Guide::kMotion);
  frame.depth = guide(Guide::kDepth);
  return frame;
}

}  // namespace radeonml::cli
