#pragma once

#include <filesystem>
#include <map>
#include <vector>

#include "cli/commands.h"
#include "cli/images/layer_choice.h"
#include "cli/images/picture.h"

namespace radeonml::cli {

struct FrameFiles {
  std::filesystem::path image;
  std::map<Guide, std::filesystem::path> guides;  ///< Those that have a file of their own.
  std::filesystem::path output;
  bool is_wanted = true;  ///< Otherwise it is only read, as a neighbour.
  /// Whether the frames before and after it in the sequence have the numbers next to its own.
  bool has_previous = false;
  bool has_next = false;
};

struct Sequence {
  /// Those of a temporal denoiser are in the order of their numbers.
  std::vector<FrameFiles> frames;
  Notes notes;  ///< On missing frames.
};

const FilterOptions::Guide& OptionsOf(Guide guide, const FilterOptions& options);

/// Throws a `UsageError` if the names are inconsistent, or an output would replace an input.
Sequence SequenceOf(const CommonOptions& common, const FilterOptions& options);

}  // namespace radeonml::cli
