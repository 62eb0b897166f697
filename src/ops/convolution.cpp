// Conv and ConvTranspose, as implicit GEMMs whose left operand is gathered from the image.

#include <algorithm>
#include <numeric>

#include "ops/common.h"
#include "ops/registry.h"
#include "ops/window.h"

namespace radeonml::ops {
namespace {

Size Groups(const Node& node) {
  const Tensor& x = node.Input(0);
  node.Require(x.Rank() >= 3 && node.Input(1).Rank() == x.Rank(),
               "the input and the weights need the same rank, of at least 3");
  // Only the TensorFlow importer sets this: TensorFlow counts the groups by the channels that it is
  // given.
  if (node.Flag("groups_follow_input")) {
    return Max(x.Dim(1) / Max(node.Input(1).Dim(1), 1), 1).value();
  }
  node.Require(node.Int("group") > 0, "\"group\" must be positive");
  return node.Int("group");
}

/// With a bias, the accumulators stay in float32 until it has been added.
Expr Accumulators(const Node& node, const Expr& dot) { return node.HasInput(2) ? Widen(dot) : dot; }

Tensor WithBias(const Node& node, const Tensor& y) {
  if (!node.HasInput(2)) return y;
  const Tensor& bias = node.Input(2);
  node.Require(bias.shape() == Shape{y.Dim(1)}, "the bias needs {} elements", y.Dim(1));
  return Map(y.shape(),
             [&](const Index& at) { return Narrow(y[at] + Widen(bias[{at[1]}]), bias.dtype()); });
}

Tensor Conv(const Node& node) {
  const Tensor& x = node.Input(0);
  const Tensor& w = node.Input(1);
  const Size groups = Groups(node);
  const Size& inputs = w.Dim(1);
  const Size outputs = w.Dim(0) / groups;
  node.Require(x.Dim(1) == inputs * groups, "the input has {} channels, and the weights need {}",
               x.Dim(1), inputs * groups);
  node.Require(w.Dim(0) % groups == 0, "{} filters do not divide into {} groups", w.Dim(0), groups);

  const Window window = Window::Sliding(node, x.shape().From(2), w.shape().From(2));
  const int rank = x.Rank() - 2;
  const Shape shape = Shape{x.Dim(0), groups, outputs}.Joined(window.OutputShape());
  const Tensor y = Map(shape, [&](const Index& at) {
    const auto image = [&](const Index& k) {
      const Index source = window.Source(at.From(3), k);
      return If(window.IsInside(source), x[Index{at[0], at[1] * inputs + k[rank]}.Joined(source)],
                0);
    };
    const auto weights = [&](const Index& k) {
      return w[Index{at[1] * outputs + at[2], k[rank]}.Joined(k.Slice(0, rank))];
    };
    return Accumulators(node, Dot(window.KernelShape().Joined({inputs}), image, weights));
  });
  return WithBias(node, Reshaped(y, shape.Spliced(1, 2, {w.Dim(0)})));
}

/// One axis of a transposed convolution. The outputs whose positions leave the same remainder by
/// the stride, a *phase*, meet the same taps, so each phase is a plain convolution and no work is
/// spent on the zeros between the inputs.
class Phases {
 public:
  explicit Phases(const WindowAxis& axis)
      : axis_(axis), tap_step_(axis.stride / std::gcd(axis.stride, axis.dilation)) {}

  Size TapCount() const { return CeilDiv(axis_.kernel, tap_step_); }

  /// The kernel position of a phase's tap. It is past the kernel's end if there is no such tap.
  Expr Tap(const Expr& phase, const Expr& tap) const {
    const Expr offset = phase + axis_.pad_before;
    if (axis_.dilation == 1) return offset % axis_.stride + tap * tap_step_;
    Expr first = axis_.kernel.expr();
    for (int64_t k = 0; k < tap_step_ && k < axis_.kernel; ++k) {
      first = Select((offset - k * axis_.dilation) % axis_.stride == 0, k, first);
    }
    return first + tap * tap_step_;
  }

  /// The input position that reaches output `step * stride + phase` through that kernel position.
  Expr Source(const Expr& step, const Expr& phase, const Expr& tap) const {
    if (axis_.dilation == 1) return step + (phase + axis_.pad_before) / axis_.stride - tap;
    return step + (phase + axis_.pad_before - Tap(phase, tap) * axis_.dilation) / axis_.stride;
  }

 private:
  WindowAxis axis_;
  int64_t tap_step_;
};

Tensor ConvTranspose(const Node& node) {
  const Tensor& x = node.Input(0);
  const Tensor& w = node.Input(1);
  const Size groups = Groups(node);
  const Size inputs = w.Dim(0) / groups;
  const Size& outputs = w.Dim(1);
  node.Require(x.Dim(1) == w.Dim(0), "the input has {} channels, and the weights need {}", x.Dim(1),
               w.Dim(0));
  node.Require(w.Dim(0) % groups == 0, "{} channels do not divide into {} groups", w.Dim(0),
               groups);

  const Window window = Window::Transposed(node, x.shape().From(2), w.shape().From(2));
  const int rank = x.Rank() - 2;
  Shape phased = {x.Dim(0), groups, outputs};  // Then a step and a phase for each axis.
  Shape depth;
  for (const WindowAxis& axis : window.axes()) {
    phased = phased.Joined({CeilDiv(axis.output, axis.stride), axis.stride});
    depth.push_back(Phases(axis).TapCount());
  }

  const Tensor y = Map(phased, [&](const Index& at) {
    const auto operand = [&](const Index& k, bool is_image) {
      Index source = {at[0], at[1] * inputs + k[rank]};
      Index tap = {at[1] * inputs + k[rank], at[2]};
      Expr has_tap = Bool(true);
      Expr has_source = Bool(true);
      for (int i = 0; i < rank; ++i) {
        const WindowAxis& axis = window.axes()[i];
        tap.push_back(Phases(axis).Tap(at[4 + 2 * i], k[i]));
        source.push_back(Phases(axis).Source(at[3 + 2 * i], at[4 + 2 * i], k[i]));
        has_tap = has_tap && tap.back() < axis.kernel;
        has_source = has_source && IsWithin(source.back(), axis.input);
      }
      return is_image ? If(has_tap && has_source, x[source], 0) : If(has_tap, w[tap], 0);
    };
    const auto image = [&](const Index& k) { return operand(k, true); };
    const auto weights = [&](const Index& k) { return operand(k, false); };
    return Accumulators(node, Dot(depth.Joined({inputs}), image, weights));
  });

  const Shape shape = Shape{x.Dim(0), groups * outputs}.Joined(window.OutputShape());
  return WithBias(node, Map(shape, [&](const Index& at) {
                    Index source = Index{at[0]}.Joined(Unflatten(at[1], {groups, outputs}));
                    for (int i = 0; i < rank; ++i) {
                      const int64_t stride = window.axes()[i].stride;
                      source = source.Joined({at[2 + i] / stride, at[2 + i] % stride});
                    }
                    return y[source];
                  }));
}

}  // namespace

Family ConvolutionOperators() { return {{"Conv", Conv}, {"ConvTranspose", ConvTranspose}}; }

}  // namespace radeonml::ops
