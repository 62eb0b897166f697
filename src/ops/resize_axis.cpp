#include "ops/resize_axis.h"

#include <bit>
#include <cmath>
#include <numeric>
#include <utility>

#include "ops/common.h"
#include "ops/maths.h"

namespace radeonml::ops {
namespace {

/// Opset 11 brings the attributes, and moves the scales from input 1 to input 2.
bool IsLegacy(const Node& node) { return node.version() < 11; }

struct Request {
  Size output;
  Fraction scale;
};

/// In lowest terms, unless that would make the kernel depend on a symbolic size.
Fraction Simplified(const Fraction& scale) {
  const auto& [up, down] = scale;
  // The hints only suggest a fraction, which must then hold for all sizes.
  const int64_t common = std::gcd(up.hint(), down.hint());
  Fraction lowest = {up.hint() / common, down.hint() / common};
  if (AreIdentical({up * lowest.denominator}, {down * lowest.numerator})) return lowest;
  return up == down ? Fraction{} : scale;
}

/// The simplest fraction that rounds to a float, by continued fractions. Whoever wrote 1.2 meant
/// 6/5, and with the float's own 1.20000005, output 6 would show pixel 4 and not 5.
std::pair<int64_t, int64_t> Meant(float scale) {
  std::pair<int64_t, int64_t> before = {0, 1};
  std::pair<int64_t, int64_t> best = {1, 0};
  for (double rest = scale;; rest = 1 / (rest - std::floor(rest))) {
    const auto whole = static_cast<int64_t>(rest);
    before = std::exchange(
        best, {whole * best.first + before.first, whole * best.second + before.second});
    if (static_cast<float>(static_cast<double>(best.first) / static_cast<double>(best.second)) ==
        scale) {
      return best;
    }
  }
}

Request FromScale(const Node& node, const Size& input, const Expr& scale) {
  const double value = scale.Value().AsFloat();
  constexpr double kSmallest = 0x1p-24;
  node.Require(value >= kSmallest && value <= 1 / kSmallest, "a scale is {}", value);
  const auto [numerator, denominator] = Meant(static_cast<float>(value));
  const auto size = [&](int64_t number) {
    return scale->symbolic ? Size::Symbolic(number) : number;
  };
  const Fraction exact = {size(numerator), size(denominator)};
  if (denominator == 1 ||
      (numerator == 1 && std::has_single_bit(static_cast<uint64_t>(denominator)))) {
    return {input * exact.numerator / exact.denominator, exact};
  }
  // The product is rounded to float32 first, so that 10 times 0.7 is 7.
  return {Size(input * scale), exact};
}

std::vector<Expr> Scales(const Node& node) {
  const int input = IsLegacy(node) ? 1 : 2;
  if (node.HasInput(input)) return node.HostValues(node.Input(input));
  const std::vector<float> numbers =
      node.Has("height_scale")
          ? std::vector{1.0F, 1.0F, node.Float("height_scale"), node.Float("width_scale")}
          : node.Get<std::vector<float>>("scales", {});
  std::vector<Expr> scales;
  scales.reserve(numbers.size());
  for (const float number : numbers) scales.push_back(Literal(DType::kFloat32, number));
  return scales;
}

std::vector<Request> FromSizes(const Node& node, const Shape& inputs, const Shape& sizes) {
  std::vector<Request> requests;
  requests.reserve(sizes.size());
  for (int i = 0; i < sizes.Rank(); ++i) {
    requests.push_back({sizes[i], inputs[i] == 0 ? Fraction{} : Fraction{sizes[i], inputs[i]}});
  }
  const std::string_view policy =
      node.OneOf("keep_aspect_ratio_policy", {"stretch", "not_larger", "not_smaller"});
  if (policy == "stretch") return requests;

  Fraction scale = requests.front().scale;
  for (const Request& request : requests) {
    const Size excess =
        request.scale.numerator * scale.denominator - scale.numerator * request.scale.denominator;
    if (policy == "not_larger" ? excess < 0 : excess > 0) scale = request.scale;
  }
  if (inputs.symbolic() || sizes.symbolic()) {  // The kernel must not show which axis decided.
    scale = {Size::Opaque(scale.numerator), Size::Opaque(scale.denominator)};
  }
  for (int i = 0; i < sizes.Rank(); ++i) {
    requests[i] = {(inputs[i] * scale.numerator * 2 + scale.denominator) / (scale.denominator * 2),
                   scale};
  }
  return requests;
}

std::vector<Request> Requests(const Node& node, const Shape& inputs) {
  const std::vector<Expr> scales = Scales(node);
  const Shape sizes = CheckedShape(node, node.List("sizes", 3));
  node.Require(scales.empty() != sizes.empty(), "it needs either scales or sizes");
  node.Require(scales.size() + sizes.size() == inputs.size(),
               "there are {} scales or sizes for {} axes", scales.size() + sizes.size(),
               inputs.size());
  if (scales.empty()) return FromSizes(node, inputs, sizes);
  std::vector<Request> requests;
  requests.reserve(scales.size());
  for (int i = 0; i < inputs.Rank(); ++i) requests.push_back(FromScale(node, inputs[i], scales[i]));
  return requests;
}

}  // namespace

std::vector<ResizeAxis> ResizeAxis::Of(const Node& node) {
  const Tensor& x = node.Input(0);
  const std::vector<int> axes =
      node.Has("axes") ? node.Axes(node.Ints("axes"), x.Rank()) : AxesBetween(0, x.Rank());
  if (axes.empty()) return {};
  const std::vector<Request> requests = Requests(node, x.shape().Picked(axes));
  std::vector<ResizeAxis> changed;
  for (size_t i = 0; i < axes.size(); ++i) {
    ResizeAxis axis(node, axes[i], requests[i].output, requests[i].scale);
    node.Require(axis.input_ > 0 || axis.output_ == 0, "axis {} is empty, and cannot grow",
                 axes[i]);
    if (axis.transformation_ == "tf_crop_and_resize") {
      node.Require(node.HasInput(1) && node.Input(1).shape() == Shape{2 * axes.size()},
                   "\"roi\" needs {} values", 2 * axes.size());
      const Tensor& roi = node.Input(1);
      const auto end = [&](size_t position) {
        // Constants are looked at, to tell the axes that are not cropped.
        return Widen(roi->knowledge == Knowledge::kConstant ? node.HostValues(roi)[position]
                                                            : roi[{IndexLiteral(position)}]);
      };
      axis.crop_ = {end(i), end(axes.size() + i)};
    }
    if (!axis.ChangesNothing()) changed.push_back(axis);
  }
  return changed;
}

ResizeAxis::ResizeAxis(const Node& node, int axis, const Size& output, const Fraction& scale)
    : axis_(axis),
      input_(node.Input(0).Dim(axis)),
      output_(CheckedShape(node, {output}).front()),
      scale_(output_ == 0 ? Fraction{} : Simplified(scale)),
      transformation_(
          node.OneOf("coordinate_transformation_mode",
                     {"asymmetric", "half_pixel", "half_pixel_symmetric", "pytorch_half_pixel",
                      "align_corners", "tf_half_pixel_for_nn", "tf_crop_and_resize"})),
      rounding_(
          node.OneOf("nearest_mode", {"floor", "ceil", "round_prefer_floor", "round_prefer_ceil"})),
      rounds_as_tensorflow_(node.Flag("rounds_as_tensorflow")),
      is_cubic_(node.Get<std::string>("mode", "") == "cubic") {
  if (!node.Has("nearest_mode") && scale_.numerator < scale_.denominator) rounding_ = "ceil";
}

bool ResizeAxis::ChangesNothing() const {
  if (output_ != input_ || scale_.numerator != scale_.denominator) return false;
  if (!crop_) return transformation_ != "tf_half_pixel_for_nn";
  return (crop_->start == 0 && crop_->end == 1).Is(Bool(true));
}

ResizeAxis::Ratio ResizeAxis::ExactPlace(const Expr& at) const {
  const auto& [up, down] = scale_;
  if (transformation_ == "asymmetric") return {at * down, up};
  if (transformation_ == "tf_half_pixel_for_nn") return {(2 * at + 1) * down, up * 2};
  if (output_ <= 1 &&
      (transformation_ == "align_corners" || transformation_ == "pytorch_half_pixel")) {
    return {IndexLiteral(0), 1};
  }
  if (transformation_ == "align_corners") return {at * (input_ - 1), output_ - 1};
  const Size offset = transformation_ == "half_pixel_symmetric" ? input_ * up - output_ * down : 0;
  return {(2 * at + 1) * down - up + offset, up * 2};
}

Expr ResizeAxis::CroppedPlace(const Expr& at) const {
  const Expr first = crop_->start * (input_ - 1);
  const Expr last = crop_->end * (input_ - 1);
  if (output_ <= 1) return (first + last) * 0.5;
  // Rounding must not push the last output beyond the end of the input.
  return Select(at == output_ - 1, last, first + at * (last - first) / (output_ - 1));
}

Expr ResizeAxis::TensorFlowPlace(const Expr& at, double unit) const {
  const bool is_aligned = transformation_ == "align_corners" && output_ > 1;
  const Size from = is_aligned ? input_ - 1 : scale_.denominator;
  const Size to = is_aligned ? output_ - 1 : scale_.numerator;
  const Expr step = Literal(DType::kFloat32, from) / to;
  const Expr halves = transformation_ == "half_pixel" ? 2 * at + 1 : 2 * at;
  return Cast(halves, DType::kFloat32) * (step * (unit / 2));
}

/// Whether exact places pick the same pixels as TensorFlow's. They do where its step is not rounded
/// down, and the error cannot add up to the distance between a place and the next pixel. Exact ones
/// are preferred, since only they let a filter find a network's receptive field.
bool ResizeAxis::PicksAsTensorFlow() const {
  if (transformation_ == "align_corners" || output_ == 0) return false;
  constexpr int64_t kMostPlaces = 1 << 21;
  const Expr step = Cast(Literal(DType::kFloat32, input_) / output_, DType::kFloat64);
  if (!Holds(step * output_ >= input_)) return false;
  // The output's share of the ratio, in lowest terms. Only an uneven one needs the exact sizes.
  const Size share = output_ % input_ == 0   ? output_ / input_
                     : input_ % output_ == 0 ? 1
                                             : output_ / std::gcd(input_.value(), output_.value());
  return share < Size(kMostPlaces) / input_;
}

Place ResizeAxis::PlaceOf(const Expr& at, DType real) const {
  if (crop_) {
    const Expr place = CroppedPlace(at);
    return {ToIndex(Floor(place), input_), Cast(place - Floor(place), real)};
  }
  const auto [dividend, divisor] = ExactPlace(at);
  const Expr pixel = dividend / divisor;
  if (!rounds_as_tensorflow_ || !is_cubic_)
    return {pixel, Cast(dividend % divisor, real) / divisor};
  // TensorFlow takes a cubic's weights from a table.
  constexpr double kEntries = 1024;
  const Expr shift = Cast(pixel, real) + (transformation_ == "half_pixel" ? 0.5 : 0.0);
  return {pixel, Round(TensorFlowPlace(at, kEntries)) * (1 / kEntries) - shift};
}

Expr ResizeAxis::NearestTo(const Expr& at) const {
  if (crop_) {
    const Expr place = CroppedPlace(at);
    if (rounding_ == "floor") return ToIndex(Floor(place), input_);
    if (rounding_ == "ceil") return ToIndex(Ceil(place), input_);
    return ToIndex(rounding_ == "round_prefer_ceil" ? Floor(place + 0.5) : Ceil(place - 0.5),
                   input_);
  }
  if (rounds_as_tensorflow_ && !PicksAsTensorFlow()) {
    if (transformation_ != "align_corners") return ToIndex(TensorFlowPlace(at, 1), input_);
    return (ToIndex(TensorFlowPlace(at, 2), input_ * 2 - 1) + 1) / 2;  // Halves round up.
  }
  const auto [dividend, divisor] = ExactPlace(at);
  Size lift = 0;  // In halves of the divisor's unit.
  if (rounding_ == "ceil") lift = divisor * 2 - 2;
  if (rounding_ == "round_prefer_ceil") lift = divisor;
  if (rounding_ == "round_prefer_floor") lift = divisor - 1;
  const Expr pixel = (2 * dividend + lift) / (divisor * 2);
  // A plain repeat stays in range, and without a clamp it fuses into the loads of a convolution.
  const bool repeats = scale_.denominator == 1 && pixel.Is(at / scale_.numerator);
  return repeats ? pixel : Clamp(pixel, 0, input_ - 1);
}

Expr ResizeAxis::IsOutside(const Expr& at) const {
  if (!crop_) return Bool(false);
  return CroppedPlace(at) < 0 || CroppedPlace(at) > input_ - 1;
}

}  // namespace radeonml::ops
