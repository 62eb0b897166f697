#include "ops/common.h"

#include <algorithm>

namespace radeonml::ops {

Shape BroadcastShape(const Node& node, std::span<const Shape> shapes) {
  int rank = 0;
  for (const Shape& shape : shapes) rank = std::max(rank, shape.Rank());
  Shape result(rank, Size(1));
  for (const Shape& shape : shapes) {
    for (int axis = rank - shape.Rank(); const Size& size : shape) {
      Size& joint = result[axis];
      node.Require(size == joint || size == 1 || joint == 1,
                   "inputs do not broadcast: axis {} is {} against {}", axis, joint, size);
      // Of two equal sizes, one without a mark says more.
      if (size != 1 && (joint == 1 || !size.marked())) joint = size;
      ++axis;
    }
  }
  return result;
}

Index Broadcast(const Index& at, const Shape& shape) {
  // A load ignores its index along an axis of size 1.
  return at.From(at.Rank() - shape.Rank());
}

Tensor Reshaped(const Tensor& tensor, const Shape& shape) {
  const Shape& from = tensor.shape();
  Expect(from.Count() == shape.Count(), "a reshape to keep the number of elements");
  return Map(shape, [&](const Index& at) {
    Index source(from.size(), IndexLiteral(0));
    if (tensor.IsEmpty()) return tensor[source];
    // Runs of axes with equal counts map to each other, so no division involves the rest.
    int first = 0;
    int first_from = 0;
    for (int last = 1, last_from = 1; last <= shape.Rank() && last_from <= from.Rank();) {
      const Shape run = shape.Slice(first, last);
      const Shape run_from = from.Slice(first_from, last_from);
      if (run.Count() != run_from.Count()) {
        ++(run.Count() < run_from.Count() ? last : last_from);
        continue;
      }
      const Index part = Unflatten(Flatten(at.Slice(first, last), run), run_from);
      std::ranges::copy(part, source.begin() + first_from);
      first = last++;
      first_from = last_from++;
    }
    return tensor[source];
  });
}

}  // namespace radeonml::ops
