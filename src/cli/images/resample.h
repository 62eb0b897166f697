#pragma once

#include "cli/images/picture.h"

namespace radeonml::cli {

/// Shrinks `source` into `target` with a Lanczos filter. No pixel passes the range of those under
/// it, so a lamp gains no dark ring. Both have one colour space.
void Resample(const Picture& source, Picture& target);

}  // namespace radeonml::cli
