// What is done to a frame: which network takes which of its images, and how.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "filter/frame.h"
#include "filter/networks.h"

namespace radeonml::filter {

/// Where a denoiser finds other frames: nowhere, in its own history, or among those of the call.
enum class Temporal : uint8_t { kNone, kHistory, kWindow };

struct Options {
  std::optional<uint64_t> max_bytes;
  Content content = Content::kColor;
  bool is_ldr = false;
  bool has_clean_guides = false;
  bool prefilters_guides = false;
  bool denoises_alpha = false;
  bool has_oidn_pixels = false;
  Temporal temporal = Temporal::kNone;
  std::optional<int64_t> tile_side;
  std::optional<int64_t> tile_overlap;
};

/// All that a frame's graph depends on. Sizes are no part of it.
struct Recipe {
  struct Layer {
    std::map<Role, size_t> inputs;
    Format output;
    std::optional<Sum> part_of;
    NetworkPointer network;
    bool is_hdr = true;

    bool operator==(const Layer&) const = default;
  };

  const Format& ColorOf(const Layer& layer) const { return inputs[layer.inputs.at(Role::kColor)]; }
  bool IsExposed(const Layer& layer) const { return layer.is_hdr || has_oidn_pixels; }
  bool operator==(const Recipe&) const = default;

  std::vector<Format> inputs;
  std::vector<Layer> layers;
  std::map<Role, NetworkPointer> prefilters;
  bool denoises_alpha = false;
  bool has_oidn_pixels = false;
  std::optional<Blending> blending;
  Temporal temporal = Temporal::kNone;
  std::optional<Format> motion;
  std::optional<Format> depth;
};

/// The tiles that the options ask for, if any. Throws if they do not suit the network.
std::optional<Blending> BlendingOf(const Options& options, const Geometry& geometry);

/// Checks a frame's images, chooses its networks, and drops the guides that those do not take.
Recipe Admit(Frame& frame, Networks& networks, const Options& options, bool is_blocking);

/// That of the networks together, with the overlap widened for the stages around them.
Geometry GeometryOf(const Recipe& recipe);

}  // namespace radeonml::filter
