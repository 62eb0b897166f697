#include "cli/images/frame_job.h"

#include <algorithm>
#include <deque>
#include <memory>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include "base/escape.h"
#include "cli/files.h"
#include "cli/images/framing.h"
#include "cli/images/resample.h"
#include "cli/images/sums.h"

namespace radeonml::cli {
namespace {

class FrameJob {
 public:
  FrameJob(rml_filter filter, const Neighbourhood& frames, const FrameFiles& files,
           const FilterOptions& options, Json& record)
      : filter_(filter),
        model_scale_(Get<rml_filter_info>(rmlGetFilterInfo, filter).scale),
        scale_{options.scale.value_or(model_scale_)},
        frames_(frames),
        source_(*frames.own.source),
        file_(source_.file ? std::move(source_.file) : std::make_unique<ImageFile>(files.image)),
        files_(files),
        options_(options),
        record_(record),
        notes_(source_.notes) {}

  Notes Run(const Progress& progress) {
    record_.update(source_.record);
    if (options_.IsTemporal())
      record_.update({{"earlier", frames_.earlier.size()}, {"later", frames_.later.size()}});
    std::vector<Layer> layers;
    std::vector<Picture> pictures;
    for (size_t i = 0; Batch& batch : source_.batches) {
      const Progress part = [&](double fraction) {
        progress((static_cast<double>(i) + fraction) / static_cast<double>(source_.batches.size()));
      };
      std::vector<Picture> canvases;
      canvases.reserve(batch.colors.size());
      for (Conversion& color : batch.colors)
        canvases.push_back(file_->Naming([&] { return color.Canvas(); }));
      scale_.factor == model_scale_ ? Filter(i, canvases, part) : Rescale(batch, canvases, part);
      for (size_t k = 0; k < canvases.size(); ++k) {
        NoteClamping(batch.colors[k].source());
        file_->ScaleLengths(layers.emplace_back(batch.layers[k]), canvases[k], scale_);
        pictures.push_back(
            file_->Naming([&] { return batch.colors[k].Finished(std::move(canvases[k])); }));
      }
      ++i;
    }
    record_.update({{"width", pictures[0].width}, {"height", pictures[0].height}});
    ReplaceFile(files_.output,
                file_->Encode(layers, pictures, *FormatOfName(files_.output), scale_));
    for (Picture& picture : pictures) notes_.merge(picture.about.notes);
    notes_.insert(frames_.notes.begin(), frames_.notes.end());
    return notes_;
  }

 private:
  /// Marks the layers that are parts of others. Returns an order that has each whole before those.
  std::vector<size_t> MarkSums(const Batch& batch, std::vector<rml_layer>& layers) {
    std::vector<size_t> order(layers.size());
    std::iota(order.begin(), order.end(), 0);
    if (options_.enlarges) return order;
    std::vector<Summand> summands;
    summands.reserve(order.size());
    for (const size_t i : order) summands.push_back({&batch.layers[i], &batch.colors[i].source()});
    for (const Sum& sum : FindSums(summands, options_.layers)) {
      Json names = Json::array();
      for (const size_t part : sum.parts) {
        layers[part].part_of = layers[sum.whole].color;
        layers[part].sum = sum.parts.front();
        names.push_back(batch.layers[part].name);
      }
      record_["sums"].push_back({{"whole", batch.layers[sum.whole].name}, {"parts", names}});
    }
    std::ranges::stable_partition(order, [&](size_t i) { return layers[i].part_of == nullptr; });
    return order;
  }

  void Filter(size_t batch, std::vector<Picture>& canvases, const Progress& progress) {
    std::deque<BatchView> views;
    std::deque<rml_image> outputs;
    BatchView& own = views.emplace_back(source_.batches[batch]);
    for (size_t i = 0; i < canvases.size(); ++i)
      own.layers[i].output = &outputs.emplace_back(canvases[i].View());
    const std::vector<size_t> order = MarkSums(source_.batches[batch], own.layers);

    const auto frame_of = [&](BatchView& view, const Neighbourhood::Member& member) {
      const std::vector<rml_layer> given = view.layers;
      std::ranges::transform(order, view.layers.begin(), [&](size_t i) { return given[i]; });
      rml_frame frame = view.Frame();
      std::ranges::copy(member.motion_scales[batch], frame.motion_scale);
      return frame;
    };
    const auto frames_of = [&](const std::vector<Neighbourhood::Member>& side) {
      std::vector<rml_frame> frames;
      frames.reserve(side.size());
      for (const Neighbourhood::Member& member : side)
        frames.push_back(frame_of(views.emplace_back(member.source->batches[batch]), member));
      return frames;
    };
    const std::vector<rml_frame> earlier = frames_of(frames_.earlier);
    const std::vector<rml_frame> later = frames_of(frames_.later);
    rml_frame frame = frame_of(own, frames_.own);
    frame.num_earlier = earlier.size();
    frame.earlier = earlier.data();
    frame.num_later = later.size();
    frame.later = later.data();
    RunAndRecord(frame, progress);
  }

  /// Runs the model until it has enlarged at least as much as was asked for, and resamples that.
  void Rescale(Batch& batch, std::vector<Picture>& canvases, const Progress& progress) {
    std::vector<int64_t> scales = {model_scale_};
    while (static_cast<double>(scales.back()) < scale_.factor)
      scales.push_back(scales.back() * model_scale_);
    const int64_t width = batch.colors[0].source().width;
    const int64_t height = batch.colors[0].source().height;
    file_->Naming([&] { CheckImageSize(width * scales.back(), height * scales.back()); });
    record_["passes"] = scales.size();

    std::vector<Picture> pictures;
    for (const int64_t scale : scales) {
      std::vector<Picture> larger;
      std::deque<rml_image> images;
      BatchView view(batch);
      for (size_t i = 0; i < canvases.size(); ++i) {
        PixelFormat format = canvases[i].format;
        format.type = RML_ELEMENT_FLOAT32;
        larger.emplace_back(width * scale, height * scale, format);
        view.layers[i].output = &images.emplace_back(larger[i].View());
        if (!pictures.empty()) view.layers[i].color = &images.emplace_back(pictures[i].View());
      }
      // Nearly all of the work is in the last pass.
      RunAndRecord(view.Frame(),
                   [&](double fraction) { progress(scale == scales.back() ? fraction : 0); });
      pictures = std::move(larger);
      for (auto& [guide, picture] : batch.guides) {
        if (scale < scales.back()) picture = Repeated(picture, width * scale, height * scale);
      }
    }
    for (size_t i = 0; i < canvases.size(); ++i) Resample(pictures[i], canvases[i]);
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

  void RunAndRecord(rml_frame frame, Progress progress) {
    frame.exposure = options_.exposure;
    frame.user_data = &progress;
    frame.progress = [](double fraction, void* function) {
      (*static_cast<Progress*>(function))(fraction);
      return RML_TRUE;
    };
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
  uint32_t model_scale_;
  Scale scale_;
  const Neighbourhood& frames_;
  FrameSource& source_;
  std::unique_ptr<ImageFile> file_;
  const FrameFiles& files_;
  const FilterOptions& options_;
  Json& record_;
  Notes notes_;
};

}  // namespace

Notes FilterFrame(rml_filter filter, const Neighbourhood& frames, const FrameFiles& files,
                  const FilterOptions& options, const Progress& progress, Json& record) {
  return FrameJob(filter, frames, files, options, record).Run(progress);
}

}  // namespace radeonml::cli
