#include "filter/recipe.h"

#include <algorithm>
#include <numeric>
#include <string>
#include <string_view>
#include <utility>

#include "base/error.h"
#include "filter/exposure.h"
#include "filter/temporal_graphs.h"

namespace radeonml::filter {
namespace {

std::string_view NameOf(Role role) {
  return role == Role::kColor ? "colour" : role == Role::kAlbedo ? "albedo" : "normal";
}

/// The first layer is the frame's own, and the caller numbers the others from 0.
std::string NameIn(size_t layer, std::string_view image) {
  return layer == 0 ? std::string(image) : fmt::format("layers[{}] {}", layer - 1, image);
}

void Check(const Image& image, std::string_view name, const Extent& color, int64_t scale,
           bool is_blocking) {
  Validate(image, name);
  if (!is_blocking && image.host != nullptr) {
    Fail(Status::kBadParameter, "the {} image is in host memory, which only rmlRunFilter takes",
         name);
  }
  const Extent wanted = color * scale;
  if (image.extent == wanted) return;
  Fail(Status::kBadParameter,
       "the {} image is {}x{}, but must be {}x{} for a colour image of {}x{}", name,
       image.extent.width, image.extent.height, wanted.width, wanted.height, color.width,
       color.height);
}

void CheckRegion(const Rectangle& region, const Extent& frame) {
  const auto& [corner, extent] = region;
  if (std::min(extent.width, extent.height) > 0 && Intersection(region, {{}, frame}) == region)
    return;
  Fail(Status::kBadParameter,
       "the region is {}x{} at [{}, {}], which is no part of a frame of {}x{}", extent.width,
       extent.height, corner.x, corner.y, frame.width, frame.height);
}

/// No weights take a normal without an albedo, and a made-up albedo does more harm than the normal
/// does good.
Guides GuidesOf(const Frame::Layer& layer, const Options& options) {
  if (!layer.inputs.contains(Role::kAlbedo)) return Guides::kNone;
  if (!layer.inputs.contains(Role::kNormal)) return Guides::kAlbedo;
  return options.has_clean_guides || options.prefilters_guides ? Guides::kBothClean : Guides::kBoth;
}

Recipe::Layer Chosen(const Frame& frame, Frame::Layer& layer, Networks& networks,
                     const Options& options) {
  const Format& color = frame.inputs[layer.inputs.at(Role::kColor)].format;
  // A picture for a screen is already what most networks want.
  const bool is_ldr = options.is_ldr || color.is_srgb || IsInteger(color.dtype);
  const NetworkPointer network = networks.For({options.content, !is_ldr, GuidesOf(layer, options)});
  for (const Role role : {Role::kAlbedo, Role::kNormal}) {
    if (!network->ports.Takes(role)) {
      layer.inputs.erase(role);
    } else if (!layer.inputs.contains(role)) {
      Fail(Status::kBadParameter, "the model needs the frame's {} image, and was given none",
           NameOf(role));
    } else if (role == Role::kNormal && !options.has_oidn_pixels &&
               frame.inputs[layer.inputs.at(role)].format.IsGrey()) {
      Fail(Status::kBadParameter, "the normal image is grey, and needs three channels");
    }
  }
  return {.output = layer.output.format,
          .part_of = layer.part_of,
          .network = network,
          .is_hdr = TakesAsHdr(network->declared.transfer, is_ldr)};
}

void DropUnusedInputs(Frame& frame) {
  const std::vector<Image> given = std::exchange(frame.inputs, {});
  std::map<size_t, size_t> positions;
  for (Frame::Layer& layer : frame.layers) {
    for (auto& [role, position] : layer.inputs) {
      const auto [kept, is_new] = positions.try_emplace(position, frame.inputs.size());
      if (is_new) frame.inputs.push_back(given[position]);
      position = kept->second;
    }
  }
}

/// How far the stages around a layer's network read, with the network.
int64_t ReachOf(const Recipe& recipe, const Recipe::Layer& layer) {
  const Geometry& geometry = layer.network->geometry;
  const bool enlarges = geometry.scale > 1;
  const bool filters_alpha = recipe.ColorOf(layer).HasAlpha() && layer.output.HasAlpha() &&
                             (enlarges || recipe.denoises_alpha);
  const int64_t reach = geometry.overlap + (enlarges && layer.is_hdr ? 1 : 0);
  return layer.is_hdr || filters_alpha || layer.part_of ? std::max<int64_t>(reach, 2) : reach;
}

std::optional<Format> FormatOf(const std::optional<Image>& image) {
  return image ? std::optional(image->format) : std::nullopt;
}

void CheckClues(const Frame::Clues& clues, const std::string& prefix, const Extent& extent,
                bool is_blocking) {
  for (const auto& [image, name] : {std::pair{&clues.motion, "motion"}, {&clues.depth, "depth"}}) {
    if (!*image) continue;
    Check(**image, prefix + name, extent, 1, is_blocking);
    if (IsInteger((*image)->format.dtype))
      Fail(Status::kBadParameter, "the {}{} image has integers, and needs floats", prefix, name);
  }
  if (clues.motion && clues.motion->format.channels < 2)
    Fail(Status::kBadParameter, "the {}motion image needs two channels, for x and y", prefix);
}

/// A neighbour has each image that the frame uses, in the same format.
void CheckNeighbour(const Frame& other, const std::string& prefix, const Frame& frame,
                    bool is_blocking) {
  const auto require_alike = [&](const auto& theirs, const auto& ours, const std::string& name) {
    if (theirs == ours) return;
    Fail(Status::kBadParameter, "the {}{} image must be as the frame's: {}", prefix, name,
         theirs && ours ? "of one type, encoding and number of channels" : "given, or not");
  };
  if (other.layers.size() != frame.layers.size()) {
    Fail(Status::kBadParameter, "the {}frame has {} layers, and this one {}", prefix,
         other.layers.size() - 1, frame.layers.size() - 1);
  }
  for (size_t i = 0; i < frame.layers.size(); ++i) {
    for (const auto& [role, position] : frame.layers[i].inputs) {
      const std::string name = NameIn(i, NameOf(role));
      const std::optional<Image> image = other.ImageOf(i, role);
      require_alike(FormatOf(image), std::optional(frame.inputs[position].format), name);
      Check(*image, prefix + name, frame.extent(), 1, is_blocking);
    }
  }
  require_alike(FormatOf(other.clues.motion), FormatOf(frame.clues.motion), "motion");
  require_alike(FormatOf(other.clues.depth), FormatOf(frame.clues.depth), "depth");
  CheckClues(other.clues, prefix, frame.extent(), is_blocking);
}

void CheckTemporal(const Frame& frame, Temporal temporal, bool is_blocking) {
  if (temporal == Temporal::kNone && (frame.clues.motion || frame.clues.depth)) {
    Fail(Status::kBadParameter,
         "only a denoiser with RML_FILTER_HISTORY or RML_FILTER_WINDOW takes motion and depth");
  }
  if (temporal != Temporal::kWindow && !(frame.earlier.empty() && frame.later.empty()))
    Fail(Status::kBadParameter, "only a denoiser with RML_FILTER_WINDOW takes other frames");
  if (temporal != Temporal::kNone && frame.region)
    Fail(Status::kBadParameter, "a temporal denoiser takes whole frames, and no region");
  CheckClues(frame.clues, "", frame.extent(), is_blocking);
  for (const auto& [side, name] : {std::pair{&frame.earlier, "earlier"}, {&frame.later, "later"}}) {
    for (size_t i = 0; i < side->size(); ++i)
      CheckNeighbour((*side)[i], fmt::format("{}[{}] ", name, i), frame, is_blocking);
  }
}

}  // namespace

std::optional<Blending> BlendingOf(const Options& options, const Geometry& geometry) {
  if (!options.tile_side) return std::nullopt;
  const Extent most = geometry.fixed.value_or(Extent{kMaxSide, kMaxSide});
  const int64_t side = std::min({*options.tile_side, most.width, most.height});
  if (side < kBinSide)
    Fail(Status::kBadParameter, "a tile has {} pixels a side, and needs {}", side, kBinSide);
  const int64_t overlap = options.tile_overlap.value_or(std::min<int64_t>(side / 4, 64));
  if (2 * overlap > side) {
    Fail(Status::kBadParameter, "tiles of {} pixels a side may overlap by {}, but not by {}", side,
         side / 2, overlap);
  }
  return Blending{side, overlap};
}

Recipe Admit(Frame& frame, Networks& networks, const Options& options, bool is_blocking) {
  const Extent extent = frame.extent();
  Recipe recipe{.denoises_alpha = options.denoises_alpha,
                .has_oidn_pixels = options.has_oidn_pixels,
                .temporal = options.temporal,
                .motion = FormatOf(frame.clues.motion),
                .depth = FormatOf(frame.clues.depth)};
  for (Frame::Layer& layer : frame.layers) {
    const size_t index = recipe.layers.size();
    for (const auto& [role, position] : layer.inputs) {
      Check(frame.inputs[position], NameIn(index, NameOf(role)), extent, 1, is_blocking);
    }
    recipe.layers.push_back(Chosen(frame, layer, networks, options));
    const int64_t scale = recipe.layers.back().network->geometry.scale;
    Check(layer.output, NameIn(index, "output"), extent, scale, is_blocking);
    if (layer.part_of && scale > 1) Fail(Status::kBadParameter, "only a denoiser takes part_of");
    for (const auto& [role, content] :
         {std::pair{Role::kAlbedo, Content::kAlbedo}, std::pair{Role::kNormal, Content::kNormal}}) {
      if (options.prefilters_guides && layer.inputs.contains(role))
        recipe.prefilters[role] = networks.Published({content});
    }
  }
  if (frame.region) CheckRegion(*frame.region, extent);
  CheckTemporal(frame, options.temporal, is_blocking);
  recipe.blending = BlendingOf(options, recipe.layers.front().network->geometry);
  DropUnusedInputs(frame);
  for (const Image& image : frame.inputs) recipe.inputs.push_back(image.format);
  for (size_t i = 0; i < frame.layers.size(); ++i) recipe.layers[i].inputs = frame.layers[i].inputs;
  return recipe;
}

Geometry GeometryOf(const Recipe& recipe) {
  // Layers differ in their networks only among Intel's, whose geometries differ only in overlap.
  Geometry geometry = recipe.layers.front().network->geometry;
  int64_t reach = 0;
  for (const Recipe::Layer& layer : recipe.layers) reach = std::max(reach, ReachOf(recipe, layer));
  int64_t guide_reach = 0;
  for (const auto& [role, network] : recipe.prefilters) {
    guide_reach = std::max(guide_reach, network->geometry.overlap);
    geometry.alignment = std::lcm(geometry.alignment, network->geometry.alignment);
  }
  reach += guide_reach;
  if (recipe.temporal != Temporal::kNone) {
    reach = std::max(reach + kSettleReach, kGatherReach);
    geometry.alignment = std::lcm(geometry.alignment, kTemporalAlignment);
  }
  reach = RoundUp(reach, geometry.alignment);
  geometry.blending = recipe.blending;
  const std::optional<Extent>& fixed = geometry.fixed;
  // A fixed tile that has no room for more keeps the network's overlap.
  if (!fixed || 2 * reach + geometry.alignment <= std::min(fixed->width, fixed->height)) {
    geometry.overlap = reach;
  } else if (guide_reach > 0) {
    geometry.untileable = "its size leaves no room to prefilter the guides";
  }
  return geometry;
}

}  // namespace radeonml::filter
