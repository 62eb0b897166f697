// Colour arithmetic, as nodes of a graph. Channels are the last axis, and values are float32.
#pragma once

#include <string>

#include "filter/image.h"
#include "filter/ports.h"
#include "frontend/builder/idioms.h"

namespace radeonml::filter {

using frontend::Apply;
using frontend::Term;

/// The largest float16, which is also where the HDR curves end.
constexpr double kBrightest = 65504;
/// The limit on light, which leaves float32 room to add up a window of pixels.
constexpr double kMostLight = 1e30;

/// Starts a stage of a filter's graph. Profiles and errors report its nodes under `name`.
void BeginStage(frontend::Builder& builder, std::string name);
/// [1, height, width, channels]. All images of a graph have one size, unless they name another.
Term ImageInput(frontend::Builder& builder, const Format& format, const std::string& size = "");
Term VectorInput(frontend::Builder& builder, DType dtype, const graph::Dim& length);

/// Scales integers to between 0 and 1. In floats, it replaces NaN and the infinities with 0.
Term Decoded(Term pixels);
Term Encoded(Term values, DType dtype);

/// For a divisor that is not negative, and may be 0.
Term Quotient(Term a, Term b);
/// 0 up to `low`, 1 from `high`, and a line between.
Term Ramp(Term x, double low, double high);
/// Exact at both ends, however far apart `a` and `b` are.
Term Mix(Term a, Term b, Term share);

/// Makes +infinity the largest finite value, where `Decoded` would make it 0.
Term Saturated(Term pixels);
/// Three channels, without alpha.
Term Rgb(Term pixels, const Format& format);
Term LinearRgb(Term pixels, const Format& format);
/// An albedo from 0 to 1, or a normal from -1 to 1.
Term GuideValues(Term pixels, const Format& format, Role role);
Term Repeated(Term grey);
Term Luminance(Term rgb);
Term LargestChannel(Term rgb);
Term ChannelSum(Term rgb);

Term ToSrgb(Term linear);
Term FromSrgb(Term encoded);
/// Each pair maps the range from 0 to `kBrightest` into that from 0 to 1, and back.
Term ToneMapped(Term linear);
Term FromToneMapped(Term mapped);
Term ToPerceptual(Term linear);
Term FromPerceptual(Term encoded);
Term ToLogarithmic(Term linear);
Term FromLogarithmic(Term encoded);

}  // namespace radeonml::filter
