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
#include "filter/transfer.h"

namespace radeonml::filter {
namespace {

using frontend::Joined;
using frontend::Terms;
using Layer = Recipe::Layer;

/// The limit on exposed light. It leaves float32 room to add up a window of pixels.
constexpr double kMostLight = 1e30;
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

  graph::CheckedModel Build() {
    BeginStage(builder_, "before the network");
    for (const Format& format : recipe_.inputs) {
      const Term image = ImageInput(builder_, format);
      images_.push_back(recipe_.has_oidn_pixels ? Saturated(image) : image);
    }
    std::vector<Color> colors;
    for (const Layer& layer : recipe_.layers) {
      BeginStage(builder_, "before the network");
      colors.push_back(Filtered(layer));
    }
    RestoreSums(colors);
    Terms outputs;
    for (const Layer& layer : recipe_.layers) {
      outputs.push_back(Encoded(Pixels(layer, colors[outputs.size()]), layer.output.dtype));
    }
    return builder_.Model(outputs);
  }

 private:
  struct Color {
    Term In(bool wants_srgb) const { return Reencoded(rgb, is_srgb, wants_srgb); }

    Term rgb;
    bool is_srgb = false;
  };

  Term ImageOf(const Layer& layer) const { return images_[layer.inputs.at(Role::kColor)]; }

  /// A layer's colour as it was given, or its vectors with their signs.
  Color Given(const Layer& layer) const {
    const Format& format = recipe_.ColorOf(layer);
    const Term rgb = Rgb(ImageOf(layer), format);
    if (TransferOf(layer) != TransferFunction::kSigned) return {rgb, format.is_srgb};
    return {IsInteger(format.dtype) ? Signed(rgb) : rgb};
  }

  Color Filtered(const Layer& layer) {
    if (!recipe_.IsExposed(layer)) return Ldr(layer, Given(layer));
    const Exposure exposure = ExposureInput(builder_);
    const auto unexposed = [&](Term rgb) {
      return Clipped(rgb / exposure.factor, -kLargestFloat, kLargestFloat);
    };
    Color color = Given(layer);
    if (layer.is_hdr) {
      const double most = recipe_.has_oidn_pixels ? kLargestFloat : kMostLight;
      const Term light = LinearRgb(ImageOf(layer), recipe_.ColorOf(layer));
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
        images[role] = role == Role::kColor ? color : Guide(role, position);
      return Inferred(*layer.network, images);
    };
  }

  /// Between 0 and 1. Layers that share a guide share its prefiltering too.
  Term Guide(Role role, size_t position) {
    Term& guide = guides_[{role, position}];
    if (guide) return guide;
    const Format& format = recipe_.inputs[position];
    if (role == Role::kAlbedo) {
      guide = Clipped(LinearRgb(images_[position], format), 0, 1);
    } else {
      const Term normal = Rgb(images_[position], format);
      guide = IsInteger(format.dtype) ? normal : Unsigned(normal);
    }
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
    const Term grey = Repeated(Clipped(alpha, 0, 1));
    const Term result = layer.is_hdr ? ClampedLight(grey, TransferOf(layer), CallOf(layer))
                                     : Ldr(layer, {grey}).In(false);
    return WithinNeighbours(ChannelSum(result) / 3, alpha);
  }

  const Recipe& recipe_;
  frontend::Builder builder_{compile::ImportOptions()};
  Terms images_;
  std::map<std::pair<Role, size_t>, Term> guides_;
};

}  // namespace

graph::CheckedModel FrameGraph(const Recipe& recipe) { return FrameBuilder(recipe).Build(); }

}  // namespace radeonml::filter
