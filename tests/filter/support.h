#pragma once

#include <algorithm>
#include <cmath>

#include "RadeonML_filter.hpp"
#include "api/support.h"

namespace radeonml::testing {

inline rml::Filter Denoiser(rml_filter_options options = {}) {
  options.struct_size = sizeof options;
  return rml::Filter(Get<rml_filter>(rmlCreateDenoiser, SharedContext(), &options));
}

inline float LargestDifference(const Floats& a, const Floats& b) {
  float largest = 0;
  for (size_t i = 0; i < a.size(); ++i) largest = std::max(std::abs(a[i] - b[i]), largest);
  return largest;
}

}  // namespace radeonml::testing
