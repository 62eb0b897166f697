#include "cli/images/layer_choice.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <functional>
#include <iterator>
#include <string_view>

#include "base/error.h"
#include "base/system/system.h"
#include "cli/files.h"

namespace radeonml::cli {
namespace {

using Layers = std::vector<Layer>;
/// What renderers call a layer, as `Words` spells it. An earlier list wins over a later one.
using Names = std::vector<std::vector<std::string_view>>;

Names ColorNames() {
  return {{"combined", "beauty", "rgba", "rgb", "color", "colour", "c", "ci", "finalimage"},
          {"noisyimage", "noisy", "image", "main"}};
}

Names GuideNames(Guide guide) {
  if (guide == Guide::kMotion) {
    return {{"vector", "backward", "backwardmotion", "motionback"},
            {"motion", "motionvector", "motionvectors", "mv", "mvec", "speed", "velocity",
             "vrayvelocity", "flow"},
            {"denoisingbackwardmotion", "forward", "forwardmotion", "motionfore"}};
  }
  if (guide == Guide::kDepth)
    return {{"depth", "zdepth", "vrayzdepth"}, {"z", "pz"}, {"denoisingdepth"}};
  if (guide == Guide::kAlbedo) {
    return {{"denoisingalbedo", "denoisealbedo"},
            {"albedo"},
            {"diffusealbedo", "diffusefilter", "vraydiffusefilter", "basecolor"}};
  }
  return {
      {"denoisingnormal", "denoisenormal"},
      {"normal", "normals", "shadingnormal", "shnormal", "ns", "bumpnormals", "vraybumpnormals"},
      {"n", "nn", "worldnormal", "worldnormals", "vraynormals"}};
}

std::string OptionOf(Guide guide) { return fmt::format("--{}-layer", NameOf(guide)); }

std::string Listed(std::span<const Layer> layers) {
  std::vector<std::string> names;
  for (const Layer& layer : layers) names.push_back(layer.name);
  return fmt::format("{:?}", fmt::join(names, ", "));
}

template <typename Predicate>
Layers Those(std::span<const Layer> layers, const Predicate& fits) {
  Layers found;
  std::ranges::copy_if(layers, std::back_inserter(found), fits);
  return found;
}

/// Whether it is an OpenEXR file's plain R, G and B, which compositors call RGBA.
bool IsPlain(const Layer& layer) { return layer.stem.empty() && !layer.channels.empty(); }

/// Returns all views of a layer.
Layers ViewsOf(std::span<const Layer> layers, const Layer& layer) {
  if (layer.view.empty()) return {layer};
  return Those(layers,
               [&](const Layer& other) { return other.stem == layer.stem && !other.view.empty(); });
}

/// Returns the first view of each layer.
Layers OneOfEach(std::span<const Layer> layers) {
  return Those(layers,
               [&](const Layer& layer) { return ViewsOf(layers, layer)[0].view == layer.view; });
}

[[noreturn]] void RefuseToGuess(std::span<const Layer> layers, const std::string& option) {
  Fail(Status::kBadParameter, "none of its layers has a usual name: {}. Choose one with {}",
       Listed(layers), option);
}

std::optional<Layer> ByUsualName(std::span<const Layer> layers, const Names& names,
                                 std::string_view what, const std::string& option) {
  for (const auto& tier : names) {
    const Layers found = Those(layers, [&](const Layer& layer) {
      return std::ranges::count(tier, Words(layer.stem).role) > 0;
    });
    if (found.size() == 1) return found[0];
    if (found.empty()) continue;
    Fail(Status::kBadParameter, "{} layers could be the {}: {}. Choose one with {}", found.size(),
         what, Listed(found), option);
  }
  return std::nullopt;
}

/// Returns the views of the layer called `name`. A full match wins over a partial one.
Layers Named(std::span<const Layer> layers, const std::string& name) {
  Layers found = Those(layers, [&](const Layer& layer) { return layer.stem == name; });
  if (found.empty()) found = Those(layers, [&](const Layer& layer) { return layer.name == name; });
  if (found.empty()) {
    found = Those(layers, [&](const Layer& layer) {
      return Words(layer.name).Include(Words(name)) ||
             Words(layer.stem + "." + layer.view).Include(Words(name));
    });
  }
  if (found.empty() && (LowerCase(name) == "rgba" || LowerCase(name) == "rgb"))
    found = Those(layers, IsPlain);
  // A word of punctuation alone matches nothing, even if a layer's name has one too.
  const size_t count = Words(name).all.contains("") ? 0 : OneOfEach(found).size();
  if (count == 1) return found;
  const auto exact = std::ranges::find(found, name, &Layer::name);
  if (exact != found.end()) return {*exact};
  Fail(Status::kBadParameter, "it has {} layer {:?}; its layers are {}",
       count == 0 ? "no" : "more than one", name, Listed(layers));
}

Layer UsualColor(std::span<const Layer> layers) {
  if (layers.empty()) {
    Fail(Status::kUnsupportedData, "it has no layer of R, G and B, of X, Y and Z, or of grey");
  }
  const auto plain = std::ranges::find(layers, "", &Layer::stem);
  if (plain != layers.end()) return *plain;
  if (layers.size() == 1) return layers.front();
  if (const auto found = ByUsualName(layers, ColorNames(), "image", "--layer")) return *found;
  // Programs show the first part's plain channels, whatever the part is called.
  if (layers.front().channels.front().find('.') == std::string::npos && layers.front().part == 0)
    return layers.front();
  RefuseToGuess(layers, "--layer");
}

/// Parts that are views of one picture need not be named alike, but their channels are.
Layers UsualViews(std::span<const Layer> layers) {
  Layers views = ViewsOf(layers, UsualColor(OneOfEach(layers)));
  for (const Layer& layer : layers) {
    if (!layer.view.empty() && !views[0].view.empty() && layer.channels == views[0].channels &&
        std::ranges::count(views, layer.view, &Layer::view) == 0) {
      views.push_back(layer);
    }
  }
  return views;
}

/// Picks the view of a guide that matches `color`.
Layer InViewOf(const Layers& views, Guide guide, const Layer& color) {
  const auto same = std::ranges::find(views, color.view, &Layer::view);
  if (same != views.end()) return *same;
  if (views.size() == 1 && (views[0].view.empty() || color.view.empty())) return views[0];
  if (color.view.empty()) {
    Fail(Status::kBadParameter, "{} views could be the {}: {}. Choose one with {}", views.size(),
         NameOf(guide), Listed(views), OptionOf(guide));
  }
  Fail(Status::kBadParameter, "its {} is {}, and none is of the view {:?}", NameOf(guide),
       Listed(views), color.view);
}

bool HasUsualName(const Layer& layer, const Names& names) {
  const std::string role = Words(layer.stem).role;
  return std::ranges::any_of(names, [&](auto& tier) { return std::ranges::count(tier, role) > 0; });
}

bool IsGuide(const Layer& layer) {
  return HasUsualName(layer, GuideNames(Guide::kAlbedo)) ||
         HasUsualName(layer, GuideNames(Guide::kNormal));
}

Layers Matching(std::span<const Layer> layers, const std::string& pattern,
                std::optional<Guide> guide, Notes& notes) {
  const Layers found = Those(layers, [&](const Layer& layer) { return Matches(layer, pattern); });
  const auto fits = [&](const Layer& layer) {
    return layer.channels.empty() ||
           (guide ? HasUsualName(layer, GuideNames(*guide)) : !HoldsData(layer) && !IsGuide(layer));
  };
  const char* content = guide ? NameOf(*guide) : "light";
  Layers taken = Those(found, fits);
  if (taken.empty()) {
    Fail(Status::kBadParameter, "{:?} matches no layer that holds {}; its layers are {}", pattern,
         content, Listed(layers));
  }
  if (taken.size() < found.size()) {
    notes.insert(fmt::format("{:?} leaves alone the layers that hold no {}: {}", pattern, content,
                             Listed(Those(found, std::not_fn(fits)))));
  }
  return taken;
}

}  // namespace

bool Matches(const Layer& layer, const std::string& pattern) {
  const auto matches = [&](const std::string& name) {
    return system::MatchesGlob(LowerCase(name), LowerCase(pattern)) ||
           system::MatchesGlob(LowerCase(name), "*." + LowerCase(pattern));
  };
  return matches(layer.name) || matches(layer.stem) || (IsPlain(layer) && matches("rgba"));
}

Layers ChosenLayers(std::span<const Layer> layers, const LayerChoice& choice, Notes& notes) {
  if (choice.names.empty() && choice.guide) {
    const Layers firsts = OneOfEach(layers);
    const auto found =
        ByUsualName(firsts, GuideNames(*choice.guide), NameOf(*choice.guide), "--layer");
    if (found) return ViewsOf(layers, *found);
    if (firsts.size() > 1) RefuseToGuess(layers, "--layer");
  }
  if (choice.names.empty()) return ColorLayers(layers, "");
  Layers chosen;
  for (const std::string& name : choice.names) {
    const bool is_pattern = name.find_first_of("*?[") != std::string::npos &&
                            std::ranges::count(layers, name, &Layer::name) == 0;
    for (const Layer& layer :
         is_pattern ? Matching(layers, name, choice.guide, notes) : ColorLayers(layers, name)) {
      const auto is_same = [&](const Layer& other) {
        return other.part == layer.part && other.channels == layer.channels;
      };
      if (std::ranges::none_of(chosen, is_same)) chosen.push_back(layer);
    }
  }
  return chosen;
}

const char* NameOf(Guide guide) {
  return std::array{"albedo", "normal", "motion", "depth"}.at(static_cast<size_t>(guide));
}

Layers ColorLayers(std::span<const Layer> layers, const std::string& name) {
  if (name.empty()) return UsualViews(layers);
  const Layers view = Those(layers, [&](const Layer& layer) {
    return !layer.view.empty() && Words(layer.view).all == Words(name).all;
  });
  if (view.size() <= 1) return view.empty() ? Named(layers, name) : view;
  const Layers usual = UsualViews(layers);
  const auto same = std::ranges::find(usual, view[0].view, &Layer::view);
  return {same != usual.end() ? *same : UsualColor(view)};
}

std::optional<Layer> GuideLayer(std::span<const Layer> layers, Guide guide, const Layer& color,
                                const std::string& name) {
  if (!name.empty()) {
    const Layers found = Named(layers, name);
    return InViewOf(color.view.empty() ? found : ViewsOf(layers, found[0]), guide, color);
  }
  const std::multiset<std::string> wanted = Words(color.stem).context;
  for (const bool is_same_view : {true, false}) {
    for (const bool is_same_context : {true, false}) {
      const Layers some = Those(layers, [&](const Layer& layer) {
        const std::multiset<std::string> context = Words(layer.stem).context;
        return (is_same_view ? layer.view == color.view
                             : layer.view.empty() || color.view.empty()) &&
               (is_same_context ? context == wanted : context.empty() || wanted.empty());
      });
      if (auto found = ByUsualName(some, GuideNames(guide), NameOf(guide), OptionOf(guide)))
        return found;
    }
  }
  return std::nullopt;
}

Layer OnlyGuideLayer(std::span<const Layer> layers, Guide guide, const Layer& color,
                     const std::string& name) {
  if (std::optional<Layer> layer = GuideLayer(layers, guide, color, name)) return *layer;
  if (layers.empty() && guide == Guide::kMotion)
    Fail(Status::kUnsupportedData,
         "it has no two channels of motion in pixels. A velocity with a Z channel is in the "
         "scene's units");
  if (OneOfEach(layers).size() > 1) RefuseToGuess(layers, OptionOf(guide));
  return InViewOf(ColorLayers(layers, ""), guide, color);
}

}  // namespace radeonml::cli
