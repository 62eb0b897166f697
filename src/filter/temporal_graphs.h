// The graphs that bring the samples of other frames to a denoiser. They wrap two small networks,
// whose arithmetic is written in tools/training/gather.py and settle.py.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>

#include "filter/color.h"
#include "filter/ports.h"
#include "filter/tiled_graph.h"

namespace radeonml::filter {

/// The means of linear colour, alpha, albedo and normal over the samples that a pixel has gathered;
/// the logarithm of its depth and its grey level, both of its own frame alone; and of the frames
/// that it has gathered, the relative variance of their light, how many frames they are worth, the
/// variance of their guides, and how much resampling has blurred them.
constexpr Format kPack = {.channels = 16};
/// A pixel's offset to where it is in another frame, and its velocity there.
constexpr Format kTrack = {.channels = 4};
/// A viewport's last result.
constexpr Format kShown = {.channels = 3};
/// That, as it lies under the present frame, and how far it is to be trusted.
constexpr Format kUnder = {.channels = 4};

/// How far the two networks read beyond an aligned tile, and what its sides are multiples of.
constexpr int64_t kGatherReach = 112;
constexpr int64_t kSettleReach = 16;
constexpr int64_t kTemporalAlignment = 16;

/// What changes from one run of these graphs to the next. It is the first extra of each.
struct Controls {
  float is_ahead = 0;  ///< Whether the other frame is a later one.
  float nearness = 1;  ///< 1 over its distance in frames.
  float resets = 0;
  std::array<float, 2> motion_scale = {1, 1};
};
constexpr int64_t kControlCount = sizeof(Controls) / sizeof(float);

/// A layer's images in a caller's formats.
struct Sources {
  std::map<Role, Format> images;
  std::optional<Format> motion;
  std::optional<Format> depth;

  bool operator==(const Sources&) const = default;
};

/// Takes those, in that order. It gives a pack of the one frame, and the tracks that start there.
TiledGraph::Blueprint PackGraph(const Sources& sources);

/// Takes a pack and its tracks, and gives the pack with another frame's samples added. The extras
/// are the controls, the exposure's reading, and these whole frames: the other's pack, the starting
/// tracks of the later of the two, and `with_history` the last result. Its second output is then
/// that result as a `kUnder`, and otherwise the tracks, one frame further.
TiledGraph::Blueprint GatherGraph(bool with_history);

/// Takes the controls, the last frame's reading and this one's, and gives one that lags behind.
graph::CheckedModel SmoothingGraph();

/// The colour, albedo or normal in a pack.
Term PartOf(Term pack, Role role);
Term AlphaOf(Term pack);
/// Blends denoised linear light with the samples that it was made from, and with any last result.
Term Settled(Term denoised, Term pack, Term under, Term exposure);

}  // namespace radeonml::filter
