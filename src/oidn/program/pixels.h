// Image files as oidnDenoise sees them: one or three channels of floats, with no alpha.
#pragma once

#include <filesystem>
#include <optional>

#include "cli/images/layer_choice.h"
#include "cli/images/picture.h"

namespace radeonml::oidn {

/// Gives the stored numbers, whatever their colour space. Integers span 0 to 1. Of several layers
/// it takes the colour, or that guide, by the usual names.
cli::Picture ReadPixels(const std::filesystem::path& path, bool as_half,
                        std::optional<cli::Guide> guide = {});
/// Throws unless the name is that of a format that can be written.
void CheckOutputName(const std::filesystem::path& path);
void WritePixels(const std::filesystem::path& path, const cli::Picture& picture);
/// The root of the mean square, relative where the reference exceeds 1.
double ErrorOf(const cli::Picture& picture, const cli::Picture& reference);

}  // namespace radeonml::oidn
