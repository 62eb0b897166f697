#include "filter/frame_graph.h"

#include <array>
#include <limits>
#include <string>
#include <vector>

#include "filter/color.h"
#include "filter/exposure.h"
#include "runtime/import_options.h"

namespace radeonml::filter {
namespace {

using import::Apply;
using import::Joined;
using import::Terms;

Term Reencoded(Term rgb, bool is_srgb, bool wants_srgb) {
  if (is_srgb == wants_srgb) return rgb;
  return wants_srgb ? ToSrgb(rgb) : FromSrgb(rgb);
}

class FrameBuilder {
 public:
  FrameBuilder(const Network& network, const Formats& formats)
      : network_(network), geometry_(network.geometry), formats_(formats) {}

  import::CheckedModel Build() {
    BeginStage(builder_, "before the network");
    for (const auto& [role, format] : formats_.inputs) images_[role] = ImageInput(builder_, format);
    if (formats_.is_hdr) exposure_ = ExposureInput(builder_);
    size_ = ShapeOf(images_[Role::kColor], 1, 3);
    const Term color = Squeezed();

    Terms inputs;
    for (const Ports::Input& input : network_.ports.inputs) inputs.push_back(Fed(input, color));
    const Term raw = builder_.Include(*network_.model, inputs).front();

    BeginStage(builder_, "after the network");
    Term result = Taken(raw);
    if (network_.ports.is_grey) result = result + Enlarged(color - Luminance(color), "linear");
    const Term output = Written(Apply("Relu", result), color);
    return builder_.Model({&output, 1});
  }

 private:
  const Format& ColorFormat() const { return formats_.inputs.at(Role::kColor); }

  /// Whether the network wants LDR colour as sRGB.
  bool TakesSrgb() const { return network_.curve != Curve::kLinear; }

  /// The colour on the network's curve.
  Term Squeezed() {
    const Term pixels = images_[Role::kColor];
    if (!formats_.is_hdr) {
      return Reencoded(Clipped(Rgb(pixels, ColorFormat()), 0, 1), ColorFormat().is_srgb,
                       TakesSrgb());
    }
    const Term exposed = Clipped(LinearRgb(pixels, ColorFormat()) * exposure_, 0, kBrightest);
    if (network_.curve == Curve::kLinear) return exposed;
    return network_.curve == Curve::kPerceptual ? ToPerceptual(exposed) : ToneMapped(exposed);
  }

  Term Guide(Role role, Term color) {
    if (!formats_.inputs.contains(role)) return color * 0;
    const Format& format = formats_.inputs.at(role);
    if (role == Role::kAlbedo) return Clipped(LinearRgb(images_[role], format), 0, 1);
    const Term normal = Rgb(images_[role], format);
    return IsInteger(format.dtype) ? normal : Clipped(normal, -1, 1) * 0.5 + 0.5;
  }

  Term Fed(const Ports::Input& input, Term color) {
    Terms parts;
    for (const Role role : input.roles)
      parts.push_back(role == Role::kColor ? color : Guide(role, color));
    const Term joined = network_.ports.is_grey ? Luminance(color) : Joined(parts, -1);
    const Term padded = Padded(Encoded(joined, input.dtype));
    return network_.ports.is_channels_last ? padded : Transposed(padded, {0, 3, 1, 2});
  }

  Term Padded(Term image) const {
    if (geometry_.alignment == 1 && geometry_.margin == 0 && !geometry_.fixed) return image;
    const auto step = static_cast<double>(geometry_.alignment);
    const Term wanted = geometry_.fixed
                            ? image.Ints({geometry_.fixed->height, geometry_.fixed->width})
                            : (size_ + (step - 1)) / step * step;
    const Term margins = image.Ints({geometry_.margin, geometry_.margin});
    // Open Image Denoise's networks learned with zeros there. To any other they are a black edge.
    const std::string mode = network_.curve == Curve::kPerceptual ? "constant" : "edge";
    return Apply("Pad",
                 {image, Joined({margins, wanted - size_ + margins}), {}, image.Ints({1, 2})},
                 {{"mode", mode}});
  }

  Term Taken(Term raw) const {
    std::vector<import::Dim>& shape = raw.value().type.shape.emplace(4);
    shape[geometry_.gives_channels_last ? 3 : 1].size = network_.ports.is_grey ? 1 : 3;
    const Term image = geometry_.gives_channels_last ? raw : Transposed(raw, {0, 2, 3, 1});
    const Term cropped =
        Apply("Slice", {image, image.Ints({0, 0}), size_ * static_cast<double>(geometry_.scale),
                        image.Ints({1, 2})});
    // Where the bounds are not constant, libonnx forgets the sizes of the other axes too.
    cropped.value().type.shape = image.value().type.shape;
    return Decoded(cropped);
  }

  Term Enlarged(Term image, const std::string& mode) const {
    if (geometry_.scale == 1) return image;
    const auto scale = static_cast<double>(geometry_.scale);
    const Term scales = image.builder().Constant(
        HostTensor::FromFloats(DType::kFloat32, {2}, std::array{scale, scale}));
    return Resized(image, scales, {}, {{"axes", Dims{1, 2}}, {"mode", mode}});
  }

  /// The way back from `Squeezed`, in the output's encoding.
  Term Expanded(Term result, Term color) const {
    const bool wants_srgb = formats_.output.is_srgb;
    if (!formats_.is_hdr) return Reencoded(Min(result, result.Scalar(1)), TakesSrgb(), wants_srgb);
    Term exposed = result;
    if (network_.curve == Curve::kPerceptual) {
      exposed = FromPerceptual(Min(result, result.Scalar(1)));
    } else if (network_.curve == Curve::kToneMap) {
      exposed = FromToneMapped(Min(result, Ceiling(color)));
    }
    const Term linear = Min(exposed / exposure_, exposed.Scalar(std::numeric_limits<float>::max()));
    return wants_srgb ? ToSrgb(linear) : linear;
  }

  /// Near white the inverse tone map is so steep that a little ringing would become a firefly.
  /// There, no pixel may be brighter than all those around it were.
  Term Ceiling(Term color) const {
    constexpr double kSteep = 0.9;
    const Term brightest = WithChannelsFirst(color, /*is_channels_last=*/true, [](Term x) {
      return Apply("MaxPool", x, {{"kernel_shape", Dims{3, 3}}, {"pads", Dims(4, 1)}});
    });
    return Enlarged(Max(brightest, color.Scalar(kSteep)), "nearest");
  }

  Term Written(Term result, Term color) {
    const Format& format = formats_.output;
    const Term rgb = Expanded(result, color);
    const Term shown = format.IsGrey() ? Luminance(rgb) : rgb;
    if (!format.HasAlpha()) return Encoded(shown, format.dtype);
    if (!ColorFormat().HasAlpha()) {
      const Term opaque =
          Apply("Pad", {shown, shown.Ints({0, 1}), shown.Scalar(1), shown.Ints({3})});
      return Encoded(opaque, format.dtype);
    }
    const Term alpha = Decoded(Sliced(images_[Role::kColor], -1, -1, import::kToEnd));
    return Encoded(Joined({shown, Enlarged(alpha, "linear")}, -1), format.dtype);
  }

  const Network& network_;
  const Geometry& geometry_;
  const Formats& formats_;
  import::Builder builder_{runtime::ImportOptions()};
  std::map<Role, Term> images_;
  Term exposure_;
  Term size_;  ///< The height and the width.
};

}  // namespace

import::CheckedModel FrameGraph(const Network& network, const Formats& formats) {
  return FrameBuilder(network, formats).Build();
}

}  // namespace radeonml::filter
