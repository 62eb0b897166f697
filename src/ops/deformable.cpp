// DeformConv: the image is sampled under each tap, and a pointwise convolution sums the samples.

#include <fmt/ranges.h>

#include "ops/common.h"
#include "ops/maths.h"
#include "ops/registry.h"
#include "ops/window.h"

namespace radeonml::ops {
namespace {

/// Linear interpolation in one channel of an image, which is 0 beyond its edges.
Expr Interpolated(const Tensor& x, const Index& channel, const std::vector<Expr>& place) {
  const Shape extents = x.shape().From(2);
  Shape corners;
  for (const Size& extent : extents) corners.push_back(extent > 1 ? 2 : extent.value());
  return Reduce(Op::kAdd, corners, [&](const Index& corner) {
    Index source = channel;
    Expr weight = Literal(ComputeType(x.dtype()), 1);
    for (int i = 0; i < extents.Rank(); ++i) {
      // At an edge the corners move inside, where they are too far away to weigh anything.
      source.push_back(ToIndex(Floor(place[i]), extents[i] - corners[i] + 1) + corner[i]);
      weight = weight * LinearWeight(place[i] - source.back());
    }
    return Select(weight == 0, 0, weight * Widen(x[source]));
  });
}

void RequireShape(const Node& node, int input, std::string_view name, const Shape& shape) {
  node.Require(!node.HasInput(input) || node.Input(input).shape() == shape,
               "{} must have the shape {}", name, shape.hints());
}

/// An image of the output's size, with a channel for each tap of each of the input's channels.
Tensor Samples(const Node& node, const Window& window) {
  const Tensor& x = node.Input(0);
  const int rank = x.Rank() - 2;
  const Size taps = window.KernelShape().Count();
  const Size groups = node.Int("offset_group");
  node.Require(groups > 0 && x.Dim(1) % groups == 0,
               "{} channels do not divide into {} offset groups", x.Dim(1), groups);
  const Shape shape = Shape{x.Dim(0), x.Dim(1) * taps}.Joined(window.OutputShape());
  RequireShape(node, 2, "the offsets", shape.With(1, groups * taps * rank));
  RequireShape(node, 4, "the mask", shape.With(1, groups * taps));

  return Map(shape, [&](const Index& at) {
    const Expr channel = at[1] / taps;
    const Expr tap = at[1] % taps;
    const Expr entry = channel / Max(x.Dim(1) / groups, 1) * taps + tap;
    std::vector<Expr> place = window.Source(at.From(2), Unflatten(tap, window.KernelShape()));
    for (int i = 0; i < rank; ++i) {
      place[i] = place[i] + Widen(node.Input(2)[at.With(1, entry * rank + i)]);
    }
    const Expr sample = Interpolated(x, {at[0], channel}, place);
    return Narrow(node.HasInput(4) ? sample * Widen(node.Input(4)[at.With(1, entry)]) : sample,
                  x.dtype());
  });
}

Tensor DeformConv(const Node& node) {
  const Tensor& x = node.Input(0);
  const Tensor& w = node.Input(1);
  node.Require(x.Rank() >= 3 && w.Rank() == x.Rank(),
               "the input and the weights need the same rank, of at least 3");
  const Size channels = w.Dim(1) * node.Int("group");
  node.Require(x.Dim(1) == channels, "the input has {} channels, and the weights need {}", x.Dim(1),
               channels);
  const Tensor samples = Samples(node, Window::Sliding(node, x.shape().From(2), w.shape().From(2)));
  const Shape pointwise =
      Shape{w.Dim(0), w.shape().From(1).Count()}.Joined(Shape(x.Rank() - 2, Size(1)));
  const Tensor bias = node.HasInput(3) ? node.Input(3) : Tensor();
  return node.Apply("Conv", {samples, Reshaped(w, pointwise), bias}, {{"group", node.Int("group")}})
      .front();
}

}  // namespace

Family DeformableOperators() { return {{"DeformConv", DeformConv}}; }

}  // namespace radeonml::ops
