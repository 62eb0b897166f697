#include "oidn/settings.h"

#include <algorithm>
#include <cmath>

#include "oidn/error.h"

namespace radeonml::oidn {
namespace {

void Require(bool holds, std::string_view otherwise) {
  if (!holds) Fail(Code::kInvalidOperation, "{}", otherwise);
}

}  // namespace

std::string_view Settings::MainInput() const {
  if (images.contains("color")) return "color";
  return images.contains("albedo") ? "albedo" : "normal";
}

void Settings::Validate() const {
  const auto has = [&](std::string_view name) { return images.contains(name); };
  Require(has(MainInput()), "the filter has no input image");
  Require(has("output"), "the filter has no output image");
  const rml_image& main = images.find(MainInput())->second.layout;
  for (const auto& [name, image] : images) {
    Require(image.layout.channels < 4, "an image has at most three channels; give RGBA a stride");
    Require(image.layout.width == main.width && image.layout.height == main.height,
            "the filter's images differ in size");
  }
  Require(images.at("output").layout.channels == main.channels,
          "the output must have as many channels as the input");
  Require(!has("normal") || has("color") == has("albedo"),
          "a normal goes with both colour and albedo, or alone");
  Require(!is_hdr || !is_srgb, "hdr and srgb exclude each other");
  Require(!is_hdr || has("color"), "a guide alone is not hdr");
  Require(!is_srgb || MainInput() != "normal", "a normal is not srgb");
  Require(std::isnan(input_scale) || (input_scale >= 0 && std::isfinite(input_scale)),
          "inputScale must be finite and not negative, or NaN");
}

rml_filter_options Settings::DenoiserOptions() const {
  rml_filter_options options{.struct_size = sizeof options, .flags = RML_FILTER_OIDN_PIXELS};
  rml_transfer transfer = is_hdr ? RML_TRANSFER_PU : RML_TRANSFER_SRGB;
  if (is_lightmap) {
    options.content = is_directional ? RML_CONTENT_DIRECTIONAL_LIGHTMAP : RML_CONTENT_LIGHTMAP;
    transfer = is_directional ? RML_TRANSFER_SIGNED : RML_TRANSFER_LOG;
  } else if (MainInput() == "normal") {
    options.content = RML_CONTENT_NORMAL;
    transfer = RML_TRANSFER_SIGNED;
  } else if (MainInput() == "albedo") {
    options.content = RML_CONTENT_ALBEDO;
  } else if (!is_hdr) {
    options.flags |= RML_FILTER_LDR;
  }
  if (has_clean_guides) options.flags |= RML_FILTER_CLEAN_GUIDES;
  if (quality == Quality::kFast) options.quality = RML_QUALITY_FAST;
  if (quality == Quality::kBalanced) options.quality = RML_QUALITY_BALANCED;
  // The caller's weights replace the file, and not the transfer function.
  if (!weights.empty()) {
    options.model_data = weights.data();
    options.model_size = weights.size();
    options.transfer = transfer;
  }
  // The limit is only a wish, so it is raised to what leaves a tile room beside the weights.
  const bool may_be_large = has_clean_guides || MainInput() != "color" || !weights.empty();
  const int least_mebibytes = may_be_large ? 384 : 128;
  if (max_mebibytes >= 0)
    options.max_memory_bytes = static_cast<uint64_t>(std::max(max_mebibytes, least_mebibytes))
                               << 20U;
  return options;
}

Job::Work Settings::Work() const {
  Job::Work work{.main = images.find(MainInput())->second, .output = images.at("output")};
  if (is_srgb) work.main.layout.encoding = work.output.layout.encoding = RML_ENCODING_SRGB;
  if (images.contains("color") && images.contains("albedo")) work.albedo = images.at("albedo");
  if (images.contains("color") && images.contains("normal")) work.normal = images.at("normal");
  // To us an exposure of 0 is one to measure, and the least one gives black.
  if (!std::isnan(input_scale))
    work.exposure = std::max(input_scale, std::numeric_limits<float>::min());
  return work;
}

}  // namespace radeonml::oidn
