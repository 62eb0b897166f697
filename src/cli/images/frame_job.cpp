#include "cli/images/frame_job.h"

#include <algorithm>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/escape.h"
#include "cli/files.h"
#include "cli/images/conversion.h"
#include "cli/images/framing.h"
#include "cli/images/image_file.h"
#include "cli/images/sums.h"

namespace radeonml::cli {
namespace {

/// The layers that one call filters: those that have the same guides, view and window.
struct Batch {
  std::map<Guide, Layer> guides;
  std::vector<size_t> members;  ///< Positions among the chosen layers.
};

/// A layer on its way through the filter.
struct Work {
  Conversion conversion;
  Picture canvas;
  rml_image color{};
  rml_image output{};
};

class FrameJob {
 public:
  FrameJob(rml_filter filter, const FrameFiles& files, const FilterOptions& options, Json& record)
      : filter_(filter),
        model_(Get<rml_filter_info>(rmlGetFilterInfo, filter)),
        files_(files),
        options_(options),
        record_(record),
        file_(files.image),
        format_(*FormatOfName(files.output)) {}

  Notes Run(const Progress& progress) {
    LayerChoice choice{options_.layers};
    if (options_.content == RML_CONTENT_ALBEDO) choice.guide = Guide::kAlbedo;
    if (options_.content == RML_CONTENT_NORMAL) choice.guide = Guide::kNormal;
    layers_ = file_.Views(choice, format_, notes_);
    RecordLayers();

    std::vector<Layer> done;
    std::vector<Picture> pictures;
    for (const Batch& batch : Batches()) {
      const Progress part = [&](double fraction) {
        progress((done.size() + fraction * batch.members.size()) / layers_.size());
      };
      for (Picture& picture : Filtered(batch, part)) pictures.push_back(std::move(picture));
      for (const size_t member : batch.members) done.push_back(layers_[member]);
    }
    ReplaceFile(files_.output, file_.Encode(done, pictures, format_));
    for (Picture& picture : pictures) notes_.merge(picture.about.notes);
    return notes_;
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

  std::vector<Batch> Batches() {
    std::vector<Batch> batches;
    for (size_t i = 0; i < layers_.size(); ++i) {
      Batch own{GuidesOf(layers_[i]), {i}};
      const auto shared = std::ranges::find_if(batches, [&](const Batch& batch) {
        const Layer& first = layers_[batch.members[0]];
        return first.view == layers_[i].view && file_.HaveOneWindow(first, layers_[i]) &&
               batch.guides == own.guides;
      });
      shared != batches.end() ? shared->members.push_back(i) : batches.push_back(std::move(own));
    }
    return batches;
  }

  const std::filesystem::path& PathOf(Guide guide) const {
    return guide == Guide::kAlbedo ? files_.albedo : files_.normal;
  }

  ImageFile& FileOf(Guide guide) {
    if (PathOf(guide).empty()) return file_;
    return guide_files_.try_emplace(guide, PathOf(guide)).first->second;
  }

  std::map<Guide, Layer> GuidesOf(const Layer& color) {
    std::map<Guide, Layer> guides;
    for (const Guide guide : {Guide::kAlbedo, Guide::kNormal}) {
      if ((guide == Guide::kAlbedo ? model_.takes_albedo : model_.takes_normal) == RML_FALSE)
        continue;
      if (const std::optional<Layer> layer = FindGuide(color, guide)) guides.emplace(guide, *layer);
    }
    if (model_.guides_are_optional == RML_TRUE && !guides.contains(Guide::kAlbedo) &&
        !guides.empty()) {
      notes_.emplace("the default denoiser uses a normal only together with an albedo");
      guides.clear();
    }
    for (const auto& [guide, layer] : guides) {
      if (&color != layers_.data()) break;
      record_["layers"][NameOf(guide)] =
          PathOf(guide).empty() ? layer.name : PathOf(guide).string();
    }
    return guides;
  }

  std::optional<Layer> FindGuide(const Layer& color, Guide guide) {
    const std::string& name = (guide == Guide::kAlbedo ? options_.albedo : options_.normal).layer;
    std::optional<Layer> layer = PathOf(guide).empty() ? file_.GuideOf(color, guide, name)
                                                       : FileOf(guide).AsGuide(color, guide, name);
    // A guide that names no view cannot line up with more than one.
    const bool is_other_view = color.view != layers_[0].view;
    if (layer && (!layer->view.empty() || !is_other_view)) return layer;

    const bool is_needed = model_.guides_are_optional == RML_FALSE;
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
    if (&color == layers_.data()) record_["missing_guides"].push_back(NameOf(guide));
    return std::nullopt;
  }

  Picture ReadGuide(Guide guide, const Layer& layer, const Picture& color) {
    Picture picture = LinedUp(FileOf(guide).Read(layer), color);
    if (picture.width != color.width || picture.height != color.height) {
      Fail(Status::kBadParameter,
           "{} is {}x{}, but its {}, {}, is {}x{}: a guide must have the image's size",
           files_.image.string(), color.width, color.height, NameOf(guide),
           PathOf(guide).empty() ? fmt::format("layer {:?}", layer.name) : PathOf(guide).string(),
           picture.width, picture.height);
    }
    const auto& ours = color.about.windows;
    const auto& theirs = picture.about.windows;
    if (ours && theirs && ours->data != theirs->data) {
      Fail(Status::kBadParameter,
           "the data window of {} starts at [{}, {}], but that of its {} at [{}, {}]",
           files_.image.string(), ours->data.x, ours->data.y, NameOf(guide), theirs->data.x,
           theirs->data.y);
    }
    return guide == Guide::kAlbedo ? AsAlbedo(std::move(picture)) : std::move(picture);
  }

  void Begin(const Layer& layer, std::deque<Work>& works) {
    Conversion conversion(file_.Read(layer), file_.format(),
                          {format_, model_.scale, options_.bits});
    Picture canvas = file_.Naming([&] { return conversion.Canvas(); });
    const bool holds_vectors = options_.content == RML_CONTENT_NORMAL ||
                               options_.content == RML_CONTENT_DIRECTIONAL_LIGHTMAP;
    // Converting them would treat them as colour, and clip their signs.
    if (holds_vectors && !conversion.KeepsKindOfNumber()) {
      Fail(Status::kBadParameter,
           "{}: it holds vectors, whose signs would be lost. Write floats as floats, in OpenEXR, "
           "PFM or TIFF, and integers as integers",
           files_.image.string());
    }
    Work& work = works.emplace_back(Work{std::move(conversion), std::move(canvas)});
    work.color = work.conversion.Input().View();
    work.output = work.canvas.View();
  }

  /// The library's layers, with each whole before its parts.
  std::vector<rml_layer> LayersOf(const Batch& batch, const std::deque<Work>& works) {
    std::vector<rml_layer> layers;
    std::vector<Summand> summands;
    for (const Work& work : works) {
      summands.push_back({&layers_[batch.members[layers.size()]], &work.conversion.source()});
      layers.push_back(rmlLayer(&work.color, &work.output, nullptr));
    }
    if (options_.enlarges) return layers;
    for (const Sum& sum : FindSums(summands, options_.layers)) {
      Json names = Json::array();
      for (const size_t part : sum.parts) {
        layers[part].part_of = layers[sum.whole].color;
        layers[part].sum = sum.parts.front();
        names.push_back(summands[part].layer->name);
      }
      record_["sums"].push_back({{"whole", summands[sum.whole].layer->name}, {"parts", names}});
    }
    std::ranges::stable_partition(layers, [](const rml_layer& x) { return x.part_of == nullptr; });
    return layers;
  }

  std::vector<Picture> Filtered(const Batch& batch, Progress progress) {
    std::deque<Work> works;
    for (const size_t member : batch.members) Begin(layers_[member], works);
    std::map<Guide, std::pair<Picture, rml_image>> guides;
    for (const auto& [guide, layer] : batch.guides) {
      Picture picture = ReadGuide(guide, layer, works[0].conversion.source());
      const rml_image view = picture.View();
      guides.try_emplace(guide, std::move(picture), view);
    }
    const auto view_of = [&](Guide guide) {
      return guides.contains(guide) ? &guides.at(guide).second : nullptr;
    };
    const std::vector<rml_layer> layers = LayersOf(batch, works);
    rml_frame frame = rmlFrame(layers[0].color, view_of(Guide::kAlbedo), view_of(Guide::kNormal),
                               layers[0].output);
    frame.num_layers = layers.size() - 1;
    frame.layers = layers.data() + 1;
    frame.exposure = options_.exposure;
    frame.user_data = &progress;
    frame.progress = [](double fraction, void* function) {
      (*static_cast<Progress*>(function))(fraction);
      return RML_TRUE;
    };
    RunAndRecord(frame);
    for (const Work& work : works) NoteClamping(work.conversion.source());

    std::vector<Picture> results;
    for (Work& work : works) {
      file_.ScaleLengths(layers_[batch.members[results.size()]], work.canvas, model_.scale);
      results.push_back(
          file_.Naming([&] { return work.conversion.Finished(std::move(work.canvas)); }));
    }
    record_.update({{"width", results[0].width}, {"height", results[0].height}});
    return results;
  }

  void NoteClamping(const Picture& source) {
    const std::string weights = record_.value("weights", "");
    if (source.format.IsInteger() ||
        (!weights.starts_with("rt_ldr") && !weights.starts_with("rt_alb")))
      return;
    const auto is_bright = [](const Rgba& pixel) {
      return std::max({pixel[0], pixel[1], pixel[2]}) > 1;
    };
    for (int64_t y = 0; y < source.height; ++y) {
      if (std::ranges::none_of(source.Load(y), is_bright)) continue;
      notes_.insert(
          fmt::format("the weights {} take values up to 1, so larger ones are clamped", weights));
      return;
    }
  }

  void RunAndRecord(const rml_frame& frame) {
    const Stopwatch stopwatch;
    if (const rml_status status = rmlRunFilter(filter_, &frame); status != RML_OK) {
      throw LibraryError(status, Escape(files_.image.string()));
    }
    const double milliseconds = record_.value("ms", 0.0) + stopwatch.Milliseconds();
    const auto run = Get<rml_filter_info>(rmlGetFilterInfo, filter_);
    const Json plan = Json::parse(GetBytes(rmlDescribeFilterPlan, filter_));
    if (*run.weights != 0) record_.emplace("weights", run.weights);
    record_.update({{"tiles", run.num_tiles},
                    {"device_bytes", run.device_bytes},
                    {"schedules", plan.at("schedules")},
                    {"ms", milliseconds}});
  }

  rml_filter filter_;
  rml_filter_info model_;
  const FrameFiles& files_;
  const FilterOptions& options_;
  Json& record_;
  ImageFile file_;
  ImageFormat format_;
  std::map<Guide, ImageFile> guide_files_;
  std::vector<Layer> layers_;
  Notes notes_;
};

}  // namespace

Notes FilterFrame(rml_filter filter, const FrameFiles& files, const FilterOptions& options,
                  const Progress& progress, Json& record) {
  return FrameJob(filter, files, options, record).Run(progress);
}

}  // namespace radeonml::cli
