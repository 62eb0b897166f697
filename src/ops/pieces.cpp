#include "ops/pieces.h"

#include <algorithm>
#include <utility>

#include "ops/common.h"

namespace radeonml::ops {
namespace {

/// How many pieces one kernel joins.
constexpr ptrdiff_t kFanIn = 16;

}  // namespace

Tensor PieceAt(const Tensor& x, int axis, const Expr& position) {
  return Map(x.shape().Without(axis),
             [&](const Index& at) { return x[at.Inserted(axis, position)]; });
}

int ReferencePiece(std::span<const Tensor> pieces) {
  const auto weight = [](const Tensor& x) { return std::pair(!x.IsEmpty(), x.Rank()); };
  return static_cast<int>(std::ranges::max_element(pieces, {}, weight) - pieces.begin());
}

Tensor Joined(const Node& node, std::vector<Tensor> pieces, int axis) {
  const auto concat = [&](const std::vector<Tensor>& some) {
    return node.Apply("Concat", some, {{"axis", int64_t{axis}}}).front();
  };
  while (std::ssize(pieces) > kFanIn) {
    std::vector<Tensor> joined;
    for (auto first = pieces.begin(); first != pieces.end();) {
      const auto last = first + std::min(kFanIn, pieces.end() - first);
      const Tensor part = concat({std::exchange(first, last), last});
      // A new symbolic size lets all the parts share their kernels.
      joined.push_back(Stored(Truncated(part, axis, Size::Opaque(part.Dim(axis)))));
    }
    pieces = std::move(joined);
  }
  return concat(pieces);
}

Tensor Stacked(const Node& node, std::vector<Tensor> pieces, int axis, const Size& count) {
  const Shape shape = pieces.front().shape();
  for (size_t i = 0; i < pieces.size(); ++i) {
    const Tensor piece = pieces[i];
    node.Require(piece.shape() == shape, "piece {} is {}, and the first is {}", i,
                 Describe(piece.dtype(), piece.shape().hints()),
                 Describe(piece.dtype(), shape.hints()));
    pieces[i] =
        Map(shape.Inserted(axis, 1), [&](const Index& at) { return piece[at.Without(axis)]; });
  }
  return Truncated(Joined(node, std::move(pieces), axis), axis, count);
}

}  // namespace radeonml::ops
