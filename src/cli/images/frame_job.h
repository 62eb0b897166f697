#pragma once

#include <functional>

#include "cli/commands.h"
#include "cli/images/picture.h"
#include "cli/images/sequence.h"
#include "cli/output.h"

namespace radeonml::cli {

using Progress = std::function<void(double fraction)>;

/// Takes one frame from its files to its output, and describes that in `record`. Returns notes for
/// the user.
Notes FilterFrame(rml_filter filter, const FrameFiles& files, const FilterOptions& options,
                  const Progress& progress, Json& record);

}  // namespace radeonml::cli
