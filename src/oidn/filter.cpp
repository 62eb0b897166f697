#include "oidn/filter.h"

#include <tuple>
#include <utility>

namespace radeonml::oidn {
namespace {

bool IsScale(std::string_view name) { return name == "inputScale" || name == "hdrScale"; }

auto Fields(const rml_filter_options& x) {
  return std::tie(x.max_memory_bytes, x.flags, x.quality, x.content, x.transfer);
}

[[noreturn]] void Lacks(std::string_view name) {
  Fail(Code::kInvalidArgument, "the filter has no parameter {:?} of that type", name);
}

}  // namespace

Filter::Filter(Device& device, std::string_view type) : device_(Retained(device)) {
  settings_.is_lightmap = type == "RTLightmap";
  if (type != "RT" && !settings_.is_lightmap)
    Fail(Code::kInvalidArgument, "there is no filter {:?}, only RT and RTLightmap", type);
}

void Filter::SetImage(std::string_view name, std::optional<Image> image) {
  is_committed_ = false;
  const bool is_guide = !settings_.is_lightmap && (name == "albedo" || name == "normal");
  if (name != "color" && name != "output" && !is_guide) return device_->WarnOfUnknown(name);
  settings_.images.erase(std::string(name));
  if (image) settings_.images.emplace(name, *std::move(image));
}

void Filter::SetData(std::string_view name, std::optional<std::span<const std::byte>> data) {
  is_committed_ = false;
  if (name != "weights") return device_->WarnOfUnknown(name);
  const std::span<const std::byte> before = settings_.weights;
  settings_.weights = data.value_or(before);
  if (!before.empty() || !settings_.weights.empty()) denoiser_.reset();
}

bool* Filter::Flag(std::string_view name) {
  if (settings_.is_lightmap) return name == "directional" ? &settings_.is_directional : nullptr;
  if (name == "hdr") return &settings_.is_hdr;
  if (name == "srgb") return &settings_.is_srgb;
  return name == "cleanAux" ? &settings_.has_clean_guides : nullptr;
}

void Filter::SetInt(std::string_view name, int value) {
  if (bool* flag = Flag(name)) {
    *flag = value != 0;
  } else if (name == "maxMemoryMB") {
    settings_.max_mebibytes = value;
  } else if (name == "quality") {
    const Quality quality = value == 0 ? Quality::kHigh : static_cast<Quality>(value);
    if (quality < Quality::kFast || quality > Quality::kHigh)
      Fail(Code::kInvalidArgument, "{} is no quality", value);
    settings_.quality = quality;
  } else {
    device_->WarnOfUnknown(name);
  }
  is_committed_ = false;
}

int Filter::GetInt(std::string_view name) {
  if (const bool* flag = Flag(name)) return *flag ? 1 : 0;
  if (name == "maxMemoryMB") return settings_.max_mebibytes;
  if (name == "quality") return static_cast<int>(settings_.quality);
  const bool is_alignment = name == "tileAlignment" || name == "alignment";
  if (!is_alignment && name != "tileOverlap" && name != "overlap") Lacks(name);
  if (!denoiser_) return is_alignment ? 1 : 0;
  const auto info = cli::Get<rml_filter_info>(rmlGetFilterInfo, *denoiser_);
  return static_cast<int>(is_alignment ? info.alignment : info.overlap);
}

void Filter::SetFloat(std::string_view name, float value) {
  is_committed_ = false;
  if (!IsScale(name)) return device_->WarnOfUnknown(name);
  settings_.input_scale = value;
}

float Filter::GetFloat(std::string_view name) const {
  if (!IsScale(name)) Lacks(name);
  return settings_.input_scale;
}

void Filter::Commit() {
  if (is_committed_) return;
  settings_.Validate();
  const rml_filter_options options = settings_.DenoiserOptions();
  if (!denoiser_ || Fields(options) != Fields(denoiser_options_)) {
    denoiser_.reset();
    denoiser_ = std::make_shared<FilterHandle>(
        FilterHandle::From(rmlCreateDenoiser, device_->engine().context(), &options));
    denoiser_options_ = options;
  }
  if (!settings_.weights.empty()) CheckOwnWeights();
  is_committed_ = true;
}

void Filter::CheckOwnWeights() const {
  const auto info = cli::Get<rml_filter_info>(rmlGetFilterInfo, *denoiser_);
  const Job::Work work = settings_.Work();
  if ((info.takes_albedo == RML_TRUE) != work.albedo.has_value() ||
      (info.takes_normal == RML_TRUE) != work.normal.has_value()) {
    Fail(Code::kInvalidOperation, "the weights are for other guides than the filter has");
  }
}

std::shared_ptr<const Job> Filter::NewJob() const {
  if (!is_committed_)
    Fail(Code::kInvalidOperation, "the filter has changes that are not committed");
  Job::Work work = settings_.Work();
  if (work.main.bytes == 0) return nullptr;
  work.denoiser = denoiser_;
  return std::make_shared<Job>(device_->engine(), std::move(work), progress_);
}

}  // namespace radeonml::oidn
