// What the filter functions of RadeonML_filter.h and of RadeonML_vk.h share.
#pragma once

#include <mutex>
#include <set>
#include <string>
#include <string_view>

#include "RadeonML_filter.h"
#include "api/handles.h"
#include "filter/filter.h"

struct _rml_filter {  // NOLINT(bugprone-reserved-identifier): named like AMD's handles.
  radeonml::filter::Filter filter;
  std::mutex mutex;
  std::set<std::string> untileable;  ///< Each text that was given out, for its network may go.
};

namespace radeonml::api {

/// As `StartRun`, for a frame.
void StartFilter(rml_filter filter, const rml_frame* frame, const runtime::Destination& destination,
                 rml_run* run);

/// Converts `image.vk_image`, and sets the image's type and channels from its format.
device::Texture ToTexture(const device::Device& device, rml_image& image, std::string_view name,
                          bool is_written);

}  // namespace radeonml::api
