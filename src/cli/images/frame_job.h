#pragma once

#include <functional>

#include "cli/commands.h"
#include "cli/images/sequence.h"
#include "cli/images/window.h"
#include "cli/output.h"

namespace radeonml::cli {

using Progress = std::function<void(double fraction)>;

/// Filters a frame that has been read, writes its output, and describes that in `record`. Returns
/// notes for the user.
Notes FilterFrame(rml_filter filter, const Neighbourhood& frames, const FrameFiles& files,
                  const FilterOptions& options, const Progress& progress, Json& record);

}  // namespace radeonml::cli
