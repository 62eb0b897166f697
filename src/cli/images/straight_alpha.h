// Filtering colour that is not premultiplied. What lies under transparent pixels must neither
// bleed into the visible ones nor be lost.
#pragma once

#include "cli/images/picture.h"

namespace radeonml::cli {

/// What the filter is given, in float32. An upscaler enlarges alpha too, so it gets premultiplied
/// colour. A denoiser would blur such colour against an alpha that stays sharp, so it gets
/// straight colour, with the hidden pixels filled in from the visible ones.
Picture WithoutHiddenColor(const Picture& source, bool is_enlarged);

/// Converts the filter's `result` for that `input` back to straight alpha.
Picture WithHiddenColor(const Picture& result, const Picture& input, const Picture& source);

}  // namespace radeonml::cli
