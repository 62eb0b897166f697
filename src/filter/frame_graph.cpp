#include "filter/frame_graph.h"

#include <limits>
#include <map>
#include <utility>
#include <vector>

#include "compile/import_options.h"
#include "filter/alpha.h"
#include "filter/color.h"
#include "filter/exposure.h"
#include "filter/inference.h"
#include "filter/parts.h"
#include "filter/place.h"
#include "filter/temporal_graphs.h"
#include "filter/transfer.h"

namespace radeonml::filter {
namespace {

using frontend::Joined;
using frontend::Terms;
using Layer = Recipe::Layer;

constexpr double kLargestFloat = std::numeric_limits<float>::max();

Term Reencoded(Term rgb, bool is_srgb, bool wants_srgb) {
  if (is_srgb == wants_srgb) return rgb;
  return wants_srgb ? ToSrgb(rgb) : FromSrgb(rgb);
}

Term AtMostOne(Term x) { return Min(x, x.Scalar(1)); }
/// Between a vector's components, from -1 to 1, and the range from 0 to 1.
Term Unsigned(Term vector) { return Clipped(vector, -1, 1) * 0.5 + 0.5; }
Term Signed(Term encoded) { return encoded * 2 - 1; }

TransferFunction TransferOf(const Layer& layer) { return layer.network->declared.transfer; }

class FrameBuilder {
 public:
  explicit FrameBuilder(const Recipe& recipe) : recipe_(recipe) {}

  TiledGraph::Blueprint Build() {
    BeginStage(builder_, "before the network");
    AddImages();
    Terms written;
    for (const Layer& layer : recipe_.layers) {
      blueprint_.outputs.push_back({layer.output});
      if (recipe_.blending) written.push_back(ImageInput(builder_, layer.output, "output "));
    }
    const Term place = recipe_.blending ? PlaceInput(builder_) : Term();

    std::vector<Color> colors;
    Terms shown;
    for (const Layer& layer : recipe_.layers) {
      BeginStage(builder_, "before the network");
      colors.push_back(Filtered(layer));
      if (recipe_.temporal != Temporal::kHistory) continue;
      blueprint_.outputs.push_back({kShown, true});
      shown.push_back(Decoded(colors.back().rgb));
    }
    RestoreSums(colors);
    const Network& network = *recipe_.layers.front().network;
    Terms outputs;
    for (size_t i = 0; i < colors.size(); ++i) {
      Term pixels = Pixels(recipe_.layers[i], colors[i]);
      if (place)
        pixels =
            Blended(pixels, written[i], place, recipe_.blending->Fade(), network.geometry.scale);
      outputs.push_back(Encoded(pixels, recipe_.layers[i].output.dtype));
    }
    outputs.insert(outputs.end(), shown.begin(), shown.end());

    blueprint_.graph = builder_.Model(outputs);
    blueprint_.scale = network.geometry.scale;
    blueprint_.blends = blueprint_.is_placed = recipe_.blending.has_value();
    blueprint_.bears = network.declared.bears;
    return std::move(blueprint_);
  }

 private:
  struct Color {
    Term In(bool wants_srgb) const { return Reencoded(rgb, is_srgb, wants_srgb); }

    Term rgb;
    bool is_srgb = false;
  };

  /// What the gatherer has made of a layer.
  struct Gathered {
    Term pack;
    Term under;  ///< Null without a history.
  };

  void AddImages() {
    const auto input = [&](const Format& format, bool is_own = false) {
      blueprint_.inputs.push_back({format, is_own});
      return ImageInput(builder_, format);
    };
    if (recipe_.temporal == Temporal::kNone) {
      for (const Format& format : recipe_.inputs)
        images_.push_back(recipe_.has_oidn_pixels ? Saturated(input(format)) : input(format));
      return;
    }
    images_.resize(recipe_.inputs.size());
    for (const Layer& layer : recipe_.layers) {
      images_[layer.inputs.at(Role::kColor)] = input(recipe_.ColorOf(layer));
      Gathered& gathered = gathered_[&layer] = {input(kPack, true)};
      if (recipe_.temporal == Temporal::kHistory) gathered.under = input(kUnder, true);
    }
  }

  Term ImageOf(const Layer& layer) const { return images_[layer.inputs.at(Role::kColor)]; }
  /// Null unless the filter is temporal.
  Term PackOf(const Layer& layer) const {
    return gathered_.empty() ? Term() : gathered_.at(&layer).pack;
  }

  /// A layer's colour as it was given, or its vectors with their signs.
  Color Given(const Layer& layer) const {
    const Format& format = recipe_.ColorOf(layer);
    const Term rgb = Rgb(ImageOf(layer), format);
    if (TransferOf(layer) != TransferFunction::kSigned) return {rgb, format.is_srgb};
    return {IsInteger(format.dtype) ? Signed(rgb) : rgb};
  }

  Color Filtered(const Layer& layer) {
    const Term pack = PackOf(layer);
    const Color given = pack ? Color{PartOf(pack, Role::kColor)} : Given(layer);
    const bool is_exposed = recipe_.IsExposed(layer);
    const Exposure exposure = is_exposed ? ExposureInput(builder_) : Exposure();
    const Color color = is_exposed ? Exposed(layer, given, exposure) : Ldr(layer, given);
    if (!pack) return color;
    const Term factor = is_exposed ? exposure.factor : Unsqueezed(pack.Scalar(1), {0});
    const Term light = Settled(color.In(false), pack, gathered_.at(&layer).under, factor);
    return {is_exposed ? light : Clipped(light, 0, 1)};
  }

  Color Exposed(const Layer& layer, Color color, const Exposure& exposure) {
    const auto unexposed = [&](Term rgb) {
      return Clipped(rgb / exposure.factor, -kLargestFloat, kLargestFloat);
    };
    if (layer.is_hdr) {
      const double most = recipe_.has_oidn_pixels ? kLargestFloat : kMostLight;
      const Term light =
          PackOf(layer) ? color.rgb : LinearRgb(ImageOf(layer), recipe_.ColorOf(layer));
      color = {unexposed(Hdr(layer, Clipped(light * exposure.factor, -most, most)))};
      // A network's biases would put a haze on a layer that holds no light at all.
      if (!recipe_.has_oidn_pixels && layer.network->geometry.scale == 1) {
        color.rgb = Where(Apply("And", {exposure.is_black, Equals(light, 0)}), light, color.rgb);
      }
    } else {
      color = Ldr(layer, {color.rgb * exposure.factor, color.is_srgb});
      color = {color.In(layer.output.is_srgb), layer.output.is_srgb};
      color.rgb = unexposed(color.rgb);
    }
    if (!recipe_.has_oidn_pixels) return color;
    // The least exposure stands for that library's scale of 0, which gives black.
    const Term least = exposure.factor.Scalar(std::numeric_limits<float>::min());
    return {Where(Apply("Greater", {exposure.factor, least}), color.rgb, color.rgb.Scalar(0)),
            color.is_srgb};
  }

  Color Ldr(const Layer& layer, const Color& color) {
    const NetworkCall network = CallOf(layer);
    if (TransferOf(layer) == TransferFunction::kSigned)
      return {Signed(AtMostOne(network(Unsigned(color.rgb))))};
    const bool takes_srgb = TransferOf(layer) != TransferFunction::kLinear;
    const Color clamped = {Clipped(color.rgb, 0, 1), color.is_srgb};
    return {AtMostOne(network(clamped.In(takes_srgb))), takes_srgb};
  }

  Term Hdr(const Layer& layer, Term light) {
    const int64_t scale = layer.network->geometry.scale;
    if (scale > 1) return UpscaledLight(light, scale, TransferOf(layer), CallOf(layer));
    const auto denoised = recipe_.has_oidn_pixels ? ClampedLight : DenoisedLight;
    return denoised(light, TransferOf(layer), CallOf(layer));
  }

  /// The layer's network, with its guides.
  NetworkCall CallOf(const Layer& layer) {
    return [this, &layer](Term color) {
      std::map<Role, Term> images;
      for (const auto& [role, position] : layer.inputs)
        images[role] = role == Role::kColor ? color : Guide(layer, role);
      return Inferred(*layer.network, images);
    };
  }

  /// Between 0 and 1. Layers that share a guide share its prefiltering too.
  Term Guide(const Layer& layer, Role role) {
    const size_t position = layer.inputs.at(role);
    const Term pack = PackOf(layer);
    const Term image = pack ? pack : images_[position];
    Term& guide = guides_[{role, image.id()}];
    if (guide) return guide;
    guide = pack ? PartOf(pack, role) : GuideValues(image, recipe_.inputs[position], role);
    guide = role == Role::kAlbedo ? Clipped(guide, 0, 1) : Unsigned(guide);
    const auto prefilter = recipe_.prefilters.find(role);
    if (prefilter == recipe_.prefilters.end()) return guide;
    const bool takes_srgb = role == Role::kAlbedo;
    const Term encoded = Color{guide}.In(takes_srgb);
    const Term clean = AtMostOne(Inferred(*prefilter->second, {{Role::kColor, encoded}}));
    return guide = Color{clean, takes_srgb}.In(/*wants_srgb=*/false);
  }

  void RestoreSums(std::vector<Color>& colors) const {
    std::map<Sum, std::vector<size_t>> sums;
    for (size_t i = 0; i < colors.size(); ++i) {
      if (const std::optional<Sum>& sum = recipe_.layers[i].part_of) sums[*sum].push_back(i);
    }
    const auto light_of = [&](size_t i) {
      return Light{Given(recipe_.layers[i]).In(false), colors[i].In(false)};
    };
    // A whole comes before its parts, so it is final even if it is a part of another.
    for (const auto& [sum, members] : sums) {
      std::vector<Light> parts;
      for (const size_t i : members) parts.push_back(light_of(i));
      RestoreSum(light_of(sum.whole), parts);
      for (size_t i = 0; i < parts.size(); ++i) colors[members[i]] = {parts[i].denoised};
    }
  }

  /// The output's channels.
  Term Pixels(const Layer& layer, const Color& color) {
    const Format& format = layer.output;
    const Format& given = recipe_.ColorOf(layer);
    if (!format.HasAlpha()) return Shown(layer, color);
    if (!given.HasAlpha()) {
      const Term shown = Shown(layer, color);
      return Apply("Pad", {shown, shown.Ints({0, 1}), shown.Scalar(1), shown.Ints({3})});
    }
    const Term alpha = Decoded(Sliced(ImageOf(layer), -1, -1, frontend::kToEnd));
    const int64_t scale = layer.network->geometry.scale;
    if (scale == 1) {
      return Joined({Shown(layer, color), recipe_.denoises_alpha ? Alpha(layer, alpha) : alpha},
                    -1);
    }
    // Colour was premultiplied in the input's own encoding, so alpha is fitted in that encoding.
    const Color small = Given(layer);
    const Rgba large = WithEnlargedAlpha({small.rgb, alpha}, color.In(small.is_srgb), scale);
    return Joined({Shown(layer, {large.rgb, small.is_srgb}), large.alpha}, -1);
  }

  /// The output's channels but for alpha.
  Term Shown(const Layer& layer, const Color& color) const {
    const Format& format = layer.output;
    Term rgb = color.rgb;
    if (TransferOf(layer) != TransferFunction::kSigned) {
      rgb = color.In(format.is_srgb);
    } else if (IsInteger(format.dtype)) {
      rgb = Unsigned(rgb);
    }
    if (format.is_pair) return Sliced(rgb, -1, 0, 2);
    if (!format.IsGrey()) return rgb;
    return recipe_.has_oidn_pixels ? ChannelSum(rgb / 3) : Luminance(rgb);
  }

  /// Alpha goes through the layer's own network, as grey light with an exposure of 1.
  Term Alpha(const Layer& layer, Term alpha) {
    const Term grey = Repeated(Clipped(PackOf(layer) ? AlphaOf(PackOf(layer)) : alpha, 0, 1));
    const Term result = layer.is_hdr ? ClampedLight(grey, TransferOf(layer), CallOf(layer))
                                     : Ldr(layer, {grey}).In(false);
    return WithinNeighbours(ChannelSum(result) / 3, alpha);
  }

  const Recipe& recipe_;
  frontend::Builder builder_{compile::ImportOptions()};
  TiledGraph::Blueprint blueprint_;
  Terms images_;
  std::map<const Layer*, Gathered> gathered_;
  std::map<std::pair<Role, graph::ValueId>, Term> guides_;
};

}  // namespace

TiledGraph::Blueprint FrameGraph(const Recipe& recipe) { return FrameBuilder(recipe).Build(); }

}  // namespace radeonml::filter
