// `rml denoise` and `rml upscale`.

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <string>
#include <system_error>
#include <utility>

#include "base/system/system.h"
#include "cli/commands.h"
#include "cli/images/frame_job.h"
#include "cli/images/layer_choice.h"
#include "cli/images/sequence.h"
#include "cli/output.h"
#include "cli/session.h"

namespace radeonml::cli {
namespace {

using FilterHandle = Owner<rml_filter, rmlReleaseFilter>;

/// Draws on standard error, if that is a terminal.
class ProgressBar {
 public:
  explicit ProgressBar(size_t frames) : frames_(frames) {}

  /// Shows that `done` frames are finished, and a fraction of the next.
  void Show(size_t done, double fraction) const {
    if (!is_shown_) return;
    constexpr int kWidth = 30;
    const double share = (static_cast<double>(done) + fraction) / static_cast<double>(frames_);
    const double seconds = stopwatch_.Milliseconds() / 1e3;
    Clear();
    PrintText(
        fmt::format("[{:<{}}] {:3.0f}%  frame {} of {}{}",
                    std::string(static_cast<size_t>(share * kWidth), '#'), kWidth, 100 * share,
                    done + 1, frames_,
                    share > 0 ? fmt::format(", {:.0f} s left", seconds / share - seconds) : ""),
        Stream::kError);
  }

  /// Makes room for a line of text.
  void Clear() const {
    if (is_shown_) PrintVerbatim("\r\033[K", Stream::kError);
  }

 private:
  size_t frames_;
  bool is_shown_ = system::IsTerminal(stderr);
  Stopwatch stopwatch_;
};

/// What the parser cannot check.
void CheckUsage(const FilterOptions& options) {
  if (options.tile_overlap > options.tile_size / 2)
    RefuseUsage("--overlap may be half of --tile, which is {}", options.tile_size / 2);
  if (options.IsTemporal() && options.content != RML_CONTENT_COLOR)
    RefuseUsage("--temporal takes no --content but color");
  if (options.scale && std::isnan(*options.scale)) RefuseUsage("--scale is not a number");
}

FilterHandle OpenFilter(rml_context context, const std::filesystem::path& model,
                        const FilterOptions& options) {
  const rml_filter_options given{
      .struct_size = sizeof given,
      .model = model.empty() ? nullptr : model.c_str(),
      .max_memory_bytes = static_cast<uint64_t>(options.max_mebibytes * (1 << 20)),
      .flags = options.flags,
      .quality = options.quality,
      .content = options.content,
      .transfer = options.transfer,
      .tile_size = options.tile_size,
      .tile_overlap =
          options.tile_overlap == 0 ? RML_TILE_OVERLAP_NONE : options.tile_overlap.value_or(0)};
  return FilterHandle::From(options.enlarges ? rmlCreateUpscaler : rmlCreateDenoiser, context,
                            &given);
}

void WarnOfUnusedGuides(rml_filter filter, const FilterOptions& options) {
  const auto model = Get<rml_filter_info>(rmlGetFilterInfo, filter);
  const auto warn = [](bool is_taken, const FilterOptions::Guide& given, Guide guide) {
    if (is_taken || (given.files.empty() && given.layer.empty())) return;
    PrintNote("the model takes no {}, so that is not used", NameOf(guide));
  };
  warn(model.takes_albedo, options.albedo, Guide::kAlbedo);
  warn(model.takes_normal, options.normal, Guide::kNormal);
}

Json ModelJson(rml_filter filter) {
  const auto model = Get<rml_filter_info>(rmlGetFilterInfo, filter);
  return {{"scale", model.scale},
          {"takes_albedo", model.takes_albedo == RML_TRUE},
          {"takes_normal", model.takes_normal == RML_TRUE},
          {"guides_are_optional", model.guides_are_optional == RML_TRUE},
          {"overlap", model.overlap},
          {"alignment", model.alignment},
          {"untileable", model.untileable}};
}

std::string Summary(const Json& frame) {
  if (frame["status"] == "skipped") return "skipped: it is there already";
  std::string text = fmt::format("{}x{}", frame["width"].get<int>(), frame["height"].get<int>());
  for (const auto& [role, source] : frame["layers"].items()) {
    const std::string name = source;
    if (!name.empty()) text += fmt::format(", {} from {:?}", role, name);
  }
  if (frame.contains("filtered")) text += fmt::format(", {} layers", frame["filtered"].size());
  for (const Json& sum : frame.value("sums", Json::array())) {
    text += fmt::format(", {} of which add up to {:?}", sum["parts"].size(),
                        sum["whole"].get<std::string>());
  }
  if (frame.contains("views")) {
    text += fmt::format(", views {:?}",
                        fmt::join(frame["views"].get<std::vector<std::string>>(), ", "));
  }
  for (const Json& guide : frame.value("missing_guides", Json::array())) {
    text += fmt::format(", no {} found", guide.get<std::string>());
  }
  if (frame.contains("earlier")) {
    text += fmt::format(", with {} earlier and {} later frames", frame["earlier"].get<int>(),
                        frame["later"].get<int>());
  }
  if (frame["tiles"] > 1) text += fmt::format(", {} tiles", frame["tiles"].get<int>());
  return fmt::format("{}, {:.0f} ms", text, frame["ms"].get<double>());
}

}  // namespace

int FilterCommand(const CommonOptions& common, const FilterOptions& options) {
  CheckUsage(options);
  const Sequence sequence = SequenceOf(common, options);
  const ContextHandle context = OpenContext(common.context);
  const FilterHandle filter = OpenFilter(context, common.model, options);
  WarnOfUnusedGuides(filter, options);
  for (const std::string& note : sequence.notes) PrintNote("{}", note);

  Window window(sequence, options, Get<rml_filter_info>(rmlGetFilterInfo, filter));
  const ProgressBar bar(std::ranges::count(sequence.frames, true, &FrameFiles::is_wanted));
  Json frames = Json::array();
  int failures = 0;
  Notes said;
  for (size_t i = 0; i < sequence.frames.size(); ++i) {
    const FrameFiles& files = sequence.frames[i];
    if (!files.is_wanted) continue;
    std::error_code unreachable;  // The write then fails, for this frame alone.
    const bool skips =
        options.skips_existing && std::filesystem::is_regular_file(files.output, unreachable);
    Json frame = {{"input", files.image.string()},
                  {"output", files.output.string()},
                  {"status", skips ? "skipped" : "written"}};
    try {
      const auto show = [&](double fraction) { bar.Show(frames.size(), fraction); };
      const Notes notes =
          skips ? Notes() : FilterFrame(filter, window.Around(i), files, options, show, frame);
      bar.Clear();
      for (const std::string& note : notes) {
        frame["notes"].push_back(note);
        if (said.insert(note).second) PrintNote("{}", note);
      }
      if (!common.json) PrintLine("{}: {}", files.output.string(), Summary(frame));
    } catch (const StdoutError&) {
      throw;
    } catch (const std::exception& error) {
      // One bad frame does not hold up the rest.
      bar.Clear();
      PrintError(error);
      frame.update({{"status", "failed"}, {"error", error.what()}});
      ++failures;
    }
    frames.push_back(std::move(frame));
  }
  if (common.json) {
    Json json = DeviceJson(context);
    json.update({{"model", ModelJson(filter)}, {"failed", failures}, {"frames", frames}});
    if (!sequence.notes.empty()) json["notes"] = sequence.notes;
    PrintJson(json);
  }
  return failures == 0 ? kExitSuccess : kExitFailure;
}

}  // namespace radeonml::cli
