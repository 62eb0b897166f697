// Operators that ask for a shape, or give the same elements another one.

#include <fmt/ranges.h>

#include <algorithm>
#include <optional>

#include "ops/common.h"
#include "ops/registry.h"

namespace radeonml::ops {
namespace {

Tensor ShapeOf(const Node& node) {
  const Tensor& x = node.Input(0);
  const int64_t rank = x.Rank();
  const auto bound = [&](std::string_view name, int64_t fallback) {
    const int64_t axis = node.Get(name, fallback);
    return std::clamp<int64_t>(axis < 0 ? axis + rank : axis, 0, rank);
  };
  std::vector<Expr> sizes;
  for (const int axis : AxesBetween(bound("start", 0), bound("end", rank))) {
    sizes.push_back(x.Dim(axis).expr());
  }
  return FromElements(DType::kInt64, {sizes.size()}, sizes);
}

Tensor SizeOf(const Node& node) {
  return FromElements(DType::kInt64, {}, {node.Input(0).shape().Count().expr()});
}

Tensor Reshape(const Node& node) {
  const Tensor& x = node.Input(0);
  const Shape wanted = node.List("shape", 1);
  Shape shape = wanted;
  std::optional<int> inferred;
  for (int axis = 0; axis < shape.Rank(); ++axis) {
    if (shape[axis] == -1) {
      node.Require(!inferred, "the new shape has -1 more than once");
      inferred = axis;
      shape[axis] = 1;
    } else if (shape[axis] == 0 && !node.Flag("allowzero")) {
      node.Require(axis < x.Rank(), "the new shape copies axis {}, which the input lacks", axis);
      shape[axis] = x.Dim(axis);
    }
  }
  const Size count = x.shape().Count();
  const Size known = CheckedShape(node, shape).Count();
  node.Require(!inferred || known > 0, "-1 stands beside a size of 0, so it could be any size");
  if (inferred) shape[*inferred] = count / known;
  node.Require(shape.Count() == count, "{} elements do not fit the shape [{}]", count,
               fmt::join(wanted.hints(), ", "));
  return Reshaped(x, shape);
}

Tensor FlattenToMatrix(const Node& node) {
  const Tensor& x = node.Input(0);
  const int axis = node.Int("axis") == x.Rank() ? x.Rank() : node.Axis("axis", x.Rank());
  return Reshaped(x, {x.shape().Slice(0, axis).Count(), x.shape().From(axis).Count()});
}

Tensor Squeeze(const Node& node) {
  const Tensor& x = node.Input(0);
  const Dims listed = node.List("axes", 1).dims();
  std::vector<int> axes;  // Unlike those of Unsqueeze, they may repeat.
  for (const int64_t axis : listed) axes.push_back(node.Axis(axis, x.Rank()));
  if (axes.empty() && !node.HasInput(1)) {
    axes = AxesBetween(0, x.Rank());
    std::erase_if(axes, [&](int axis) { return x.Dim(axis) != 1; });
  }
  for (const int axis : axes) {
    node.Require(x.Dim(axis) == 1, "axis {} has a size of {}, not 1", axis, x.Dim(axis));
  }
  return Squeezed(x, axes);
}

Tensor Unsqueeze(const Node& node) {
  const Tensor& x = node.Input(0);
  const Dims added = node.List("axes", 1).dims();
  if (added.empty()) return x;
  const Shape ones = CheckedShape(node, Shape(x.Rank() + added.size(), Size(1)));
  const std::vector<int> kept = OtherAxes(node.Axes(added, ones.Rank()), ones.Rank());
  return Map(Placed(ones, kept, x.shape()), [&](const Index& at) { return x[at.Picked(kept)]; });
}

}  // namespace

Family ShapeOperators() {
  return {
      {"Flatten", FlattenToMatrix}, {"Reshape", Reshape},     {"Shape", ShapeOf}, {"Size", SizeOf},
      {"Squeeze", Squeeze},         {"Unsqueeze", Unsqueeze},
  };
}

}  // namespace radeonml::ops
