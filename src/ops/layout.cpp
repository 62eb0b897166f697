// Operators that move or repeat elements by a rule.

#include <algorithm>
#include <array>

#include "ops/common.h"
#include "ops/complex.h"
#include "ops/registry.h"
#include "ops/window.h"

namespace radeonml::ops {
namespace {

Tensor Transpose(const Node& node) {
  const Tensor& x = node.Input(0);
  std::vector<int> order = AxesBetween(0, x.Rank());
  std::ranges::reverse(order);
  if (node.Has("perm")) order = node.Axes(node.Ints("perm"), x.Rank());
  node.Require(std::ssize(order) == x.Rank(), "\"perm\" needs {} values", x.Rank());
  if (std::ranges::is_sorted(order)) return x;
  return Map(x.shape().Picked(order), [&](const Index& at) { return x[Placed(at, order, at)]; });
}

Tensor Expand(const Node& node) {
  const Tensor& x = node.Input(0);
  // Of two equal symbolic sizes the first is kept, so an axis that does not grow stays identical.
  const Shape shape =
      BroadcastShape(node, std::array{x.shape(), CheckedShape(node, node.HostSizes(1))});
  if (AreIdentical(shape, x.shape())) return x;
  return Map(shape, [&](const Index& at) { return Broadcast(x, at); });
}

Tensor Tile(const Node& node) {
  const Tensor& x = node.Input(0);
  const Shape once(x.Rank(), Size(1));
  const Shape repeats =
      node.version() == 1
          ? once.With(node.Axis(node.HostSize(2).value(), x.Rank()), node.HostSize(1))
          : node.HostSizes(1);
  node.Require(repeats.Rank() == x.Rank(), "there are {} repeats for {} axes", repeats.Rank(),
               x.Rank());
  if (AreIdentical(repeats, once)) return x;
  Shape shape = repeats;
  for (int axis = 0; axis < x.Rank(); ++axis) shape[axis] = repeats[axis] * x.Dim(axis);
  return Map(CheckedShape(node, shape), [&](Index at) {
    for (int axis = 0; axis < x.Rank(); ++axis) at[axis] = at[axis] % x.Dim(axis);
    return x[at];
  });
}

Size BlockSize(const Node& node) {
  node.Require(node.Input(0).Rank() == 4, "the input needs 4 axes");
  node.Require(node.Int("blocksize") > 0, "\"blocksize\" must be positive");
  return node.Int("blocksize");
}

Tensor DepthToSpace(const Node& node) {
  const Tensor& x = node.Input(0);
  const Size block = BlockSize(node);
  node.Require(x.Dim(1) % (block * block) == 0, "{} channels do not divide into blocks of {} by {}",
               x.Dim(1), block, block);
  const Size channels = x.Dim(1) / (block * block);
  const bool is_depth_first = node.OneOf("mode", {"DCR", "CRD"}) == "DCR";
  return Map({x.Dim(0), channels, x.Dim(2) * block, x.Dim(3) * block}, [&](const Index& at) {
    const Expr within = at[2] % block * block + at[3] % block;
    const Expr channel =
        is_depth_first ? within * channels + at[1] : at[1] * block * block + within;
    return x[{at[0], channel, at[2] / block, at[3] / block}];
  });
}

Tensor SpaceToDepth(const Node& node) {
  const Tensor& x = node.Input(0);
  const Size block = BlockSize(node);
  node.Require(x.Dim(2) % block == 0 && x.Dim(3) % block == 0,
               "an image of {} by {} does not divide into blocks of {}", x.Dim(2), x.Dim(3), block);
  const int channel = node.OneOf("mode", {"DCR", "CRD"}) == "DCR" ? 2 : 0;
  const Shape depth = Shape{block, block}.Inserted(channel, x.Dim(1));
  return Map({x.Dim(0), depth.Count(), x.Dim(2) / block, x.Dim(3) / block}, [&](const Index& at) {
    const Index part = Unflatten(at[1], depth);
    const Index within = part.Without(channel);
    return x[{at[0], part[channel], at[2] * block + within[0], at[3] * block + within[1]}];
  });
}

Tensor Trilu(const Node& node) {
  const Tensor& x = node.Input(0);
  node.Require(x.Rank() >= 2, "the input needs at least 2 axes");
  const Expr k = node.HasInput(1) ? node.ScalarInput(1) : IndexLiteral(0);
  return Map(x.shape(), [&](const Index& at) {
    const Expr diagonal = at.back() - at[x.Rank() - 2];
    return Select(node.Flag("upper") ? diagonal >= k : diagonal <= k, x[at], 0);
  });
}

Tensor ReverseSequence(const Node& node) {
  const Tensor& x = node.Input(0);
  const Tensor& lengths = node.Input(1);
  const std::vector<int> axes =
      node.Axes({node.Int("batch_axis"), node.Int("time_axis")}, x.Rank());
  const int batch = axes[0];
  const int time = axes[1];
  node.Require(lengths.shape() == Shape{x.Dim(batch)}, "{} sequences need a length each",
               x.Dim(batch));
  return Map(x.shape(), [&](const Index& at) {
    const Expr length = node.CheckedPosition(lengths[{at[batch]}], x.Dim(time) + 1);
    return x[at.With(time, Select(at[time] < length, length - 1 - at[time], at[time]))];
  });
}

/// Each pixel sums the blocks that cover it.
Tensor Col2Im(const Node& node) {
  const Tensor& x = node.Input(0);
  const Shape image = CheckedShape(node, node.HostSizes(1));
  const Window window = Window::Sliding(node, image, node.HostSizes(2));
  const Shape block = window.KernelShape();
  const Shape blocks = window.OutputShape();
  node.Require(x.Rank() == 3 && x.Dim(1) % block.Count() == 0 && x.Dim(2) == blocks.Count(),
               "the input needs the shape [N, C * {}, {}]", block.Count(), blocks.Count());
  const auto overlaps = [](const WindowAxis& axis) {
    return axis.output > 1 && axis.Span() > axis.stride;
  };
  node.Require(node.InputType(0) != DType::kString || std::ranges::none_of(window.axes(), overlaps),
               "strings cannot be summed, so their blocks must not overlap");
  return Map(Shape{x.Dim(0), x.Dim(1) / block.Count()}.Joined(image), [&](const Index& at) {
    return Reduce(x.dtype() == DType::kBool ? Op::kMax : Op::kAdd, block, [&](const Index& tap) {
      Index source;
      Expr covers = Bool(true);
      for (int i = 0; const WindowAxis& axis : window.axes()) {
        const Expr corner = at[2 + i] + axis.pad_before - tap[i] * axis.dilation;
        source.push_back(corner / axis.stride);
        covers = covers && corner % axis.stride == 0 && IsWithin(source.back(), axis.output);
        ++i;
      }
      const Expr row = at[1] * block.Count() + Flatten(tap, block);
      return If(covers, x[{at[0], row, Flatten(source, blocks)}], 0);
    });
  });
}

}  // namespace

Family LayoutOperators() {
  return {
      {"Col2Im", [](const Node& node) { return ByParts(node, Col2Im); }},
      {"DepthToSpace", DepthToSpace},
      {"Expand", Expand},
      {"ReverseSequence", ReverseSequence},
      {"SpaceToDepth", SpaceToDepth},
      {"Tile", Tile},
      {"Transpose", Transpose},
      {"Trilu", Trilu},
  };
}

}  // namespace radeonml::ops
