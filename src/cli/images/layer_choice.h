// Choosing among a file's layers. Each function throws if several fit, and names the option that
// would choose.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cli/images/layers.h"
#include "cli/images/picture.h"

namespace radeonml::cli {

enum class Guide : uint8_t { kAlbedo, kNormal, kMotion, kDepth };

/// As in its option.
const char* NameOf(Guide guide);

struct LayerChoice {
  std::vector<std::string> names;  ///< Or patterns, with the shell's wildcards.
  std::optional<Guide> guide;      ///< What the layers hold, if that is not light.
};

/// Whether a pattern matches a layer's name, or the end of it after any dot.
bool Matches(const Layer& layer, const std::string& pattern);
/// Those of each name in turn, once each. A pattern passes over the layers that hold
/// other data, with a note.
std::vector<Layer> ChosenLayers(std::span<const Layer> layers, const LayerChoice& choice,
                                Notes& notes);
/// Returns all views of one layer, unless `name` picks one. If empty, the usual names decide.
std::vector<Layer> ColorLayers(std::span<const Layer> layers, const std::string& name);
/// Ignores guides that belong to a different view or view layer than `color`.
std::optional<Layer> GuideLayer(std::span<const Layer> layers, Guide guide, const Layer& color,
                                const std::string& name);
/// Finds the guide in a file that was given for it. If it has one layer, any name will do.
Layer OnlyGuideLayer(std::span<const Layer> layers, Guide guide, const Layer& color,
                     const std::string& name);

}  // namespace radeonml::cli
