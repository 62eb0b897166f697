// The two ways in which gathers and scatters name elements.
#pragma once

#include "ops/node.h"

namespace radeonml::ops {

/// Refuses indices that cannot be in range, because they point into an empty axis.
void RequireTargets(const Node& node, const Shape& picks, const Shape& extents);

/// For GatherElements and ScatterElements: the axis that input 1 gives positions along.
int ElementAxis(const Node& node);

/// For GatherND and ScatterND, whose input 1 holds a tuple of indices along its last axis.
class IndexTuples {
 public:
  /// The tuples index the axes of input 0 that follow the first `batch_axes`.
  IndexTuples(const Node& node, int64_t batch_axes);

  /// How the tuples are arranged.
  const Shape& shape() const { return shape_; }
  /// The axes that they index, and those that are left.
  const Shape& extents() const { return extents_; }
  const Shape& slice() const { return slice_; }

  /// The tuple at `at`. One that is out of range makes the run fail.
  Index operator[](const Index& at) const;

 private:
  const Node& node_;
  Shape shape_;
  Shape extents_;
  Shape slice_;
};

}  // namespace radeonml::ops
