#include "ops/indices.h"

#include "ops/common.h"

namespace radeonml::ops {

void RequireTargets(const Node& node, const Shape& picks, const Shape& extents) {
  node.Require(picks.Count() == 0 || extents.Count() > 0, "an index points into an empty axis");
}

int ElementAxis(const Node& node) {
  const Tensor& data = node.Input(0);
  const Tensor& indices = node.Input(1);
  node.Require(indices.Rank() == data.Rank(), "the data and the indices differ in rank");
  const int axis = node.Axis("axis", data.Rank());
  for (const int other : OtherAxes({&axis, 1}, data.Rank())) {
    node.Require(indices.Dim(other) <= data.Dim(other),
                 "axis {} is {} in the indices, and only {} in the data", other, indices.Dim(other),
                 data.Dim(other));
  }
  RequireTargets(node, indices.shape(), {data.Dim(axis)});
  return axis;
}

IndexTuples::IndexTuples(const Node& node, int64_t batch_axes) : node_(node) {
  const Shape& data = node.Input(0).shape();
  const Shape& indices = node.Input(1).shape();
  node.Require(batch_axes >= 0 && batch_axes < indices.Rank() && batch_axes <= data.Rank(),
               "the inputs have too few axes for {} batch axes and the tuples", batch_axes);
  const auto first = static_cast<int>(batch_axes);
  node.Require(indices.back() <= data.Rank() - first, "a tuple has {} indices for only {} axes",
               indices.back(), data.Rank() - first);
  node.Require(indices.Slice(0, first) == data.Slice(0, first),
               "the data and the indices differ in their batch axes");
  const int last = first + static_cast<int>(indices.back().value());
  shape_ = indices.Without(indices.Rank() - 1);
  extents_ = data.Slice(first, last);
  slice_ = data.From(last);
  RequireTargets(node, shape_, extents_);
}

Index IndexTuples::operator[](const Index& at) const {
  Index tuple;
  for (const Size& extent : extents_) {
    const Expr value = node_.Input(1)[at.Joined({IndexLiteral(tuple.Rank())})];
    tuple.push_back(node_.CheckedIndex(value, extent));
  }
  return tuple;
}

}  // namespace radeonml::ops
