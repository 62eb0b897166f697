// Operators that read elements at positions from data.

#include "ops/common.h"
#include "ops/indices.h"
#include "ops/registry.h"

namespace radeonml::ops {
namespace {

Tensor Gather(const Node& node) {
  const Tensor& data = node.Input(0);
  const Tensor& indices = node.Input(1);
  const int axis = node.Axis("axis", data.Rank());
  const Shape shape = CheckedShape(node, data.shape().Spliced(axis, 1, indices.shape()));
  RequireTargets(node, shape, {data.Dim(axis)});
  return Map(shape, [&](const Index& at) {
    const Expr index = indices[at.Slice(axis, axis + indices.Rank())];
    return data[at.Spliced(axis, indices.Rank(), {node.CheckedIndex(index, data.Dim(axis))})];
  });
}

Tensor GatherElements(const Node& node) {
  const Tensor& data = node.Input(0);
  const Tensor& indices = node.Input(1);
  const int axis = ElementAxis(node);
  return Map(indices.shape(), [&](const Index& at) {
    return data[at.With(axis, node.CheckedIndex(indices[at], data.Dim(axis)))];
  });
}

Tensor GatherND(const Node& node) {
  const auto batch_axes = node.Get<int64_t>("batch_dims", 0);
  const IndexTuples tuples(node, batch_axes);
  const int rank = tuples.shape().Rank();
  return Map(CheckedShape(node, tuples.shape().Joined(tuples.slice())), [&](const Index& at) {
    return node.Input(0)[at.Spliced(batch_axes, rank - batch_axes, tuples[at.Slice(0, rank)])];
  });
}

}  // namespace

Family GatherOperators() {
  return {{"Gather", Gather}, {"GatherElements", GatherElements}, {"GatherND", GatherND}};
}

}  // namespace radeonml::ops
