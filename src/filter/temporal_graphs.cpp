#include "filter/temporal_graphs.h"

#include <cstddef>
#include <vector>

#include "compile/import_options.h"
#include "filter/built_in.h"
#include "filter/exposure.h"
#include "filter/network.h"
#include "filter/place.h"

namespace radeonml::filter {
namespace {

using frontend::Joined;
using frontend::Terms;

/// The logarithm that stands for the background, or for no depth at all.
constexpr double kFar = 11;
/// With this limit and `kMostLight`, exposed light stays finite when a few pixels are added up.
constexpr double kMostExposure = 1e7;

struct ControlInputs {
  explicit ControlInputs(frontend::Builder& builder) {
    const Term all = VectorInput(builder, DType::kFloat32, {kControlCount});
    step = Sliced(all, 0, 0, 2);
    resets = Sliced(all, 0, 2, 3);
    motion_scale = Sliced(all, 0, 3, 5);
  }

  Term step;  ///< Whether it is ahead, and its nearness.
  Term resets;
  Term motion_scale;
};

/// `value` in so many channels, at each pixel of `image`.
Term Filled(Term image, int64_t channels, double value) {
  const Term scalar = Cast(image.Scalar(value), DType::kFloat32);
  const Term filled =
      Apply("Expand", {scalar, Joined({ShapeOf(image, 0, 3), image.Ints({channels})})});
  filled.value().type.shape = image.value().type.shape;
  filled.value().type.shape->back() = {channels};
  return filled;
}

Term ChannelsFirst(Term image) { return Transposed(image, {0, 3, 1, 2}); }
/// One pixel, which broadcasts to any image.
Term AsPixel(Term vector) { return Unsqueezed(vector, {0, 2, 3}); }
Term Limited(Term exposure) { return AsPixel(Min(exposure, exposure.Scalar(kMostExposure))); }

/// Pads the images of a tile for the networks, and crops their results.
class Canvas {
 public:
  explicit Canvas(Term image) : size_(ShapeOf(image, 1, 3)) {}

  Term Padded(Term image) const {
    constexpr auto kStep = static_cast<double>(kTemporalAlignment);
    const Term lack = (size_ + (kStep - 1)) / kStep * kStep - size_;
    const Term padded =
        Apply("Pad", {image, Joined({image.Ints({0, 0}), lack}), {}, image.Ints({1, 2})},
              {{"mode", std::string("edge")}});
    padded.value().type.shape = {{{1}, {}, {}, image.value().type.shape->back()}};
    return padded;
  }

  /// Takes a result with its channels first.
  Term Cropped(Term result, const Format& format) const {
    result.value().type.shape = {{{1}, {format.channels}, {}, {}}};
    const Term cropped = Apply(
        "Slice", {Transposed(result, {0, 2, 3, 1}), size_.Ints({0, 0}), size_, size_.Ints({1, 2})});
    cropped.value().type.shape = {{{1}, {}, {}, {format.channels}}};
    return cropped;
  }

 private:
  Term size_;
};

Term LogDepth(Term image) {
  const Term depth = Decoded(Sliced(image, -1, 0, 1));
  const Term far = depth.Scalar(kFar);
  return Where(Apply("Greater", {depth, depth.Scalar(0)}),
               Min(Apply("Log", Max(depth, depth.Scalar(1e-30))), far), far);
}

}  // namespace

TiledGraph::Blueprint PackGraph(const Sources& sources) {
  frontend::Builder builder(compile::ImportOptions());
  BeginStage(builder, "before gathering");
  TiledGraph::Blueprint blueprint{.outputs = {{kPack, true}, {kTrack, true}}};
  const auto input = [&](const Format& format) {
    blueprint.inputs.push_back({format});
    return ImageInput(builder, format);
  };
  const Format& format = sources.images.at(Role::kColor);
  const Term color = input(format);
  const Term one = Filled(color, 1, 1);
  const Term light = Clipped(LinearRgb(color, format), -kMostLight, kMostLight);
  Terms pack = {light, format.HasAlpha()
                           ? Clipped(Decoded(Sliced(color, -1, -1, frontend::kToEnd)), 0, 1)
                           : one};
  for (const Role role : {Role::kAlbedo, Role::kNormal}) {
    const auto guide = sources.images.find(role);
    pack.push_back(guide == sources.images.end()
                       ? Filled(color, 3, 0)
                       : GuideValues(input(guide->second), guide->second, role));
  }
  const Term zero = Filled(color, 2, 0);
  const Term motion = sources.motion ? Decoded(Sliced(input(*sources.motion), -1, 0, 2)) : zero;
  pack.push_back(sources.depth ? LogDepth(input(*sources.depth)) : Filled(color, 1, kFar));
  pack.insert(pack.end(), {ChannelSum(light) / 3, Filled(color, 1, 0), one, zero});
  const Term back = Clipped(motion * ControlInputs(builder).motion_scale, -kMaxSide, kMaxSide);
  blueprint.graph = builder.Model(Terms{Joined(pack, -1), Joined({zero, Apply("Neg", back)}, -1)});
  return blueprint;
}

TiledGraph::Blueprint GatherGraph(bool with_history) {
  frontend::Builder builder(compile::ImportOptions());
  BeginStage(builder, "before gathering");
  const Term tile = ImageInput(builder, kPack);
  const Canvas canvas(tile);
  const Term pack = canvas.Padded(tile);
  const Term track = canvas.Padded(ImageInput(builder, kTrack));
  const Term place = PlaceInput(builder);
  const ControlInputs controls(builder);
  const Term exposure = ExposureInput(builder).factor;
  const Term other = ImageInput(builder, kPack, "frame ");
  const Term motion = Apply("Neg", Sliced(ImageInput(builder, kTrack, "frame "), -1, 2, 4));
  // Without a history, nothing uses what the network makes of this.
  const Term shown =
      with_history ? ImageInput(builder, kShown, "frame ") : PartOf(other, Role::kColor);

  const Term size = Joined({ShapeOf(other, 2, 3), ShapeOf(other, 1, 2)});
  const Term pixel = exposure.Scalar(2) / Cast(size, DType::kFloat32);
  // A reset moves each pixel out of the history's frame, further than any vector leads.
  const Term at = Centres(place, pack) * pixel - 1 + controls.resets * (4.0 * kMaxSide);
  const Terms results =
      builder.Include(*OnnxFrom(GatherFile()),
                      Terms{ChannelsFirst(pack), ChannelsFirst(track), ChannelsFirst(other),
                            ChannelsFirst(shown), ChannelsFirst(motion), ChannelsFirst(at),
                            AsPixel(pixel), AsPixel(controls.step), Limited(exposure)});

  BeginStage(builder, "after gathering");
  const Format second = with_history ? kUnder : kTrack;
  return {.graph = builder.Model(Terms{canvas.Cropped(results[0], kPack),
                                       canvas.Cropped(results[with_history ? 2 : 1], second)}),
          .inputs = {{kPack, true}, {kTrack, true}},
          .outputs = {{kPack, true}, {second, true}},
          .is_placed = true};
}

graph::CheckedModel SmoothingGraph() {
  constexpr double kLag = 0.8;
  /// As a logarithm. A network copes with this much, and a larger change is no flicker.
  constexpr double kMostLag = 1;
  frontend::Builder builder(compile::ImportOptions());
  BeginStage(builder, "exposure");
  const Term resets = ControlInputs(builder).resets;
  const Term last = VectorInput(builder, DType::kFloat32, {2});
  const Term now = VectorInput(builder, DType::kFloat32, {2});
  const auto count = [](Term reading) { return Sliced(reading, 0, 1, 2); };
  const auto mean = [&](Term reading) {
    return Quotient(Sliced(reading, 0, 0, 1), count(reading));
  };
  const Term lag = Clipped((mean(last) - mean(now)) * kLag, -kMostLag, kMostLag);
  const Term lags = Min(count(last), resets.Scalar(1) - resets);
  return builder.Model(Terms{Joined({(mean(now) + lag * lags) * count(now), count(now)})});
}

Term PartOf(Term pack, Role role) {
  const int64_t first = role == Role::kColor ? 0 : role == Role::kAlbedo ? 4 : 7;
  return Sliced(pack, -1, first, first + 3);
}

Term AlphaOf(Term pack) { return Sliced(pack, -1, 3, 4); }

Term Settled(Term denoised, Term pack, Term under, Term exposure) {
  const Canvas canvas(pack);
  Terms inputs;
  for (const Term image : {denoised, pack, under ? under : Filled(pack, kUnder.channels, 0)})
    inputs.push_back(ChannelsFirst(canvas.Padded(image)));
  inputs.push_back(Limited(exposure));
  const Term settled = pack.builder().Include(*OnnxFrom(SettleFile()), inputs).front();
  BeginStage(pack.builder(), "after the network");
  return canvas.Cropped(settled, kShown);
}

}  // namespace radeonml::filter
