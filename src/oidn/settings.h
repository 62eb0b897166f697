// A filter's parameters, and what they mean to a denoiser of ours.
#pragma once

#include <cstddef>
#include <limits>
#include <map>
#include <span>
#include <string>
#include <string_view>

#include "oidn/job.h"

namespace radeonml::oidn {

struct Settings {
  /// Throws `kInvalidOperation` unless the images and the flags fit together.
  void Validate() const;
  rml_filter_options DenoiserOptions() const;
  /// Without the denoiser.
  Job::Work Work() const;

  bool is_lightmap = false;
  std::map<std::string, Image, std::less<>> images;
  bool is_hdr = false;
  bool is_srgb = false;
  bool has_clean_guides = false;
  bool is_directional = false;
  float input_scale = std::numeric_limits<float>::quiet_NaN();
  Quality quality = Quality::kHigh;
  int max_mebibytes = -1;
  std::span<const std::byte> weights;  ///< The caller's.

 private:
  /// The name of the image that is denoised.
  std::string_view MainInput() const;
};

}  // namespace radeonml::oidn
