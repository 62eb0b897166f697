#include "api/filter_options.h"

#include <filesystem>
#include <optional>
#include <string>
#include <system_error>
#include <utility>

#include "api/guard.h"
#include "base/companions.h"

namespace radeonml::api {
namespace {

using filter::Content;
using filter::TransferFunction;

template <typename Enum>
int Choice(const Enum& given, Enum last, std::string_view name) {
  const int number = NumberOf(given);
  if (number < 0 || number > last)
    Refuse("options->{} is {}, which is not a valid choice", name, number);
  return number;
}

Content ContentOf(const rml_filter_options& options) {
  return static_cast<Content>(Choice(options.content, RML_CONTENT_DIRECTIONAL_LIGHTMAP, "content"));
}

filter::LoadOptions LoadOptionsOf(const rml_filter_options& options, DType dtype) {
  filter::LoadOptions load{.dtype = dtype};
  if (const int transfer = Choice(options.transfer, RML_TRANSFER_SIGNED, "transfer"); transfer != 0)
    load.transfer = static_cast<TransferFunction>(transfer - 1);
  if (const Content content = ContentOf(options); content != Content::kColor) {
    load.weights_fallback = load.graph_fallback =
        filter::TransferOfWeights(filter::WeightsFor({content}, filter::Quality::kBalanced));
  } else if ((options.flags & RML_FILTER_LDR) != 0) {
    load.weights_fallback = TransferFunction::kSrgb;
  }
  return load;
}

/// Nothing for the default denoiser.
std::optional<filter::Network> OwnNetwork(const rml_filter_options& options, DType dtype,
                                          bool enlarges) {
  const filter::LoadOptions load = LoadOptionsOf(options, dtype);
  if (options.model_data != nullptr || options.model_size != 0) {
    if (options.model != nullptr) Refuse("options has both a model and model_data");
    const auto* bytes =
        static_cast<const char*>(NotNull(options.model_data, "options->model_data"));
    try {
      return filter::NetworkFromBytes({bytes, options.model_size}, load);
    } catch (const Error& error) {
      Fail(error.status(), "options->model_data: {}", error.what());
    }
  }
  if (options.model != nullptr) return filter::LoadNetwork(options.model, load);
  if (load.transfer) Refuse("options->transfer is for a model of the caller's, and there is none");
  return enlarges ? std::optional(filter::BuiltInUpscaler()) : std::nullopt;
}

}  // namespace

filter::Options ToFilterOptions(const rml_filter_options& options, bool enlarges) {
  constexpr uint64_t kTemporal = RML_FILTER_HISTORY | RML_FILTER_WINDOW;
  constexpr uint64_t kOfDenoisers = RML_FILTER_CLEAN_GUIDES | RML_FILTER_PREFILTER_GUIDES |
                                    RML_FILTER_DENOISE_ALPHA | RML_FILTER_OIDN_PIXELS | kTemporal;
  RequireKnownFlags(options.flags, RML_FILTER_LDR | kOfDenoisers, "filter");
  RequireKnownFlags(options.reserved, 0, "reserved");
  const auto has = [&](uint64_t flags) { return (options.flags & flags) != 0; };
  filter::Options ours{.content = ContentOf(options),
                       .is_ldr = has(RML_FILTER_LDR),
                       .has_clean_guides = has(RML_FILTER_CLEAN_GUIDES),
                       .prefilters_guides = has(RML_FILTER_PREFILTER_GUIDES),
                       .denoises_alpha = has(RML_FILTER_DENOISE_ALPHA),
                       .has_oidn_pixels = has(RML_FILTER_OIDN_PIXELS)};
  if (enlarges && (has(kOfDenoisers) || ours.content != Content::kColor))
    Refuse("an upscaler takes no content, and no flag but RML_FILTER_LDR");
  if (options.max_memory_bytes != 0) ours.max_bytes = options.max_memory_bytes;
  if (options.tile_size != 0) ours.tile_side = options.tile_size;
  if (options.tile_overlap != 0) {
    if (!ours.tile_side) Refuse("options->tile_overlap needs a tile_size");
    ours.tile_overlap = options.tile_overlap == RML_TILE_OVERLAP_NONE ? 0 : options.tile_overlap;
  }
  if (!has(kTemporal)) return ours;
  if (has(RML_FILTER_HISTORY) && has(RML_FILTER_WINDOW))
    Refuse("a denoiser takes RML_FILTER_HISTORY or RML_FILTER_WINDOW, but not both");
  if (ours.content != Content::kColor || ours.has_oidn_pixels || ours.tile_side) {
    Refuse(
        "a temporal denoiser takes no content but colour, no tile_size, and not "
        "RML_FILTER_OIDN_PIXELS");
  }
  ours.temporal = has(RML_FILTER_HISTORY) ? filter::Temporal::kHistory : filter::Temporal::kWindow;
  return ours;
}

filter::Networks NetworksOf(const rml_filter_options& options, const session::Context& context,
                            bool enlarges) {
  const DType dtype = context.PrefersFloat16() ? DType::kFloat16 : DType::kFloat32;
  const int quality = Choice(options.quality, RML_QUALITY_HIGH, "quality");
  std::optional<filter::Network> own = OwnNetwork(options, dtype, enlarges);
  const int64_t scale = own ? own->geometry.scale : 1;
  if (enlarges && scale == 1)
    Fail(Status::kUnsupportedData, "the model keeps an image's size, so it is no upscaler");
  if (!enlarges && scale > 1) {
    Fail(Status::kUnsupportedData, "the model enlarges an image {} times, so it is no denoiser",
         scale);
  }
  if (!own || (options.flags & RML_FILTER_PREFILTER_GUIDES) != 0)
    filter::RequireWeights(CompanionFolder() / "weights");
  return {
      std::move(own),
      {CompanionFolder() / "weights",
       quality == 0 ? filter::Quality::kHigh : static_cast<filter::Quality>(quality - 1), dtype}};
}

}  // namespace radeonml::api
