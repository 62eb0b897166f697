// The operators of a batch whose sequences follow one another with no padding. Attention pads them
// again, and a *token offset* is the place of each token in the padded batch.

#include <algorithm>
#include <array>

#include "ops/algorithms/reduce.h"
#include "ops/algorithms/scan.h"
#include "ops/algorithms/scattered.h"
#include "ops/algorithms/sort.h"
#include "ops/common.h"
#include "ops/contrib/compose.h"
#include "ops/contrib/heads.h"
#include "ops/maths.h"
#include "ops/registry.h"

namespace radeonml::ops {
namespace contrib {
namespace {

Expr Offset(const Node& node, const Tensor& offsets, const Expr& token) {
  return node.CheckedPosition(offsets[Unflatten(token, offsets.shape())], offsets.shape().Count());
}

/// The first `count` tokens that `offsets` lists, out of [batch, token, channel].
Tensor Unpadded(const Node& node, const Tensor& padded, const Tensor& offsets, const Size& count) {
  node.Require(count >= 0 && count <= offsets.shape().Count(),
               "{} tokens do not fit the padded batch", count);
  return Map({count, padded.Dim(2)}, [&](const Index& at) {
    return padded[Unflatten(Offset(node, offsets, at[0]), offsets.shape()).Joined({at[1]})];
  });
}

std::vector<Tensor> RemovePadding(const Node& node) {
  const Tensor& x = node.Input(0);
  node.Require(x.Rank() == 3 && !x.IsEmpty(), "the input needs 3 axes, and some elements");
  const Tensor lengths = Shaped(node, 1, {x.Dim(0)});
  const Tensor ends = Scanned(Op::kAdd, lengths, 0, /*exclusive=*/false);
  const Tensor starts =
      Map({x.Dim(0) + 1}, [&](const Index& at) { return If(at[0] > 0, ends[{at[0] - 1}], 0); });
  const Values kept = {starts};
  const Keeping keeping = node.Keep(kept);
  const Size count(
      node.HostValues(Map({}, [&](const Index&) { return starts[{x.Dim(0).expr()}]; })).front());
  const Shape places = x.shape().Slice(0, 2);
  const Tensor is_padding = Map({places.Count()}, [&](const Index& at) {
    const Index place = Unflatten(at[0], places);
    return Cast(place[1] >= lengths[{place[0]}], DType::kInt32);
  });
  const Tensor offsets =
      Reshaped(Narrowed(SortedOrder(is_padding, 0, Direction::kAscending), DType::kInt32), places);
  return {Unpadded(node, x, offsets, count), offsets, starts,
          Reduced(Op::kMax, lengths, AxesBetween(0, 1))};
}

Tensor RestorePadding(const Node& node) {
  const Tensor& x = node.Input(0);
  const Tensor& offsets = node.Input(1);
  const Size places = offsets.shape().Count();
  node.Require(x.Rank() == 2 && x.Dim(0) <= places, "the tokens do not fit the padded batch");
  Tensor padded = Zeros(x.dtype(), {places, x.Dim(1)});
  if (!x.IsEmpty()) {
    const Tensor targets = Map({x.Dim(0), 1}, [&](const Index& at) {
      return Cast(Offset(node, offsets, at[0]), PositionType(places));
    });
    padded = Scattered(padded, 0, targets, x, {});
  }
  return Reshaped(padded, offsets.shape().Joined({x.Dim(1)}));
}

/// Each projection is [token, channel]. The offsets are input `first`, and the starts of the
/// sequences and the scores' bias follow them.
Tensor Attention(const Node& node, const std::array<Tensor, 3>& projections, int first) {
  const Tensor& offsets = node.Input(first);
  const Size& tokens = projections[0].Dim(0);
  node.Require(offsets.Rank() == 2 && tokens > 0,
               "the offsets need 2 axes, and the batch some tokens");
  const Tensor starts = Shaped(node, first + 1, {offsets.Dim(0) + 1});
  const auto is_token = [&](const Expr& batch, const Expr& token) {
    return token < starts[{batch + 1}] - starts[{batch}];
  };
  const auto heads = [&](const Tensor& x) {
    node.Require(x.Rank() == 2 && x.Dim(0) == tokens, "each query needs a key and a value");
    const Tensor padded = Map(offsets.shape().Joined({x.Dim(1)}), [&](const Index& at) {
      return Select(is_token(at[0], at[1]), x[{ToIndex(starts[{at[0]}] + at[1], tokens), at[2]}],
                    0);
    });
    return Heads(node, padded, node.Int("num_heads"));
  };
  const Tensor bias = Broadcasting(
      node, first + 2, {offsets.Dim(0), node.Int("num_heads"), offsets.Dim(1), offsets.Dim(1)});
  const auto score = [&](const Expr& product, const Index& at) {
    return Select(is_token(at[0], at[3]),
                  bias.IsNull() ? product : WithBias(product, Widen(Broadcast(bias, at))),
                  -kInfinity);
  };
  const Projections padded = {heads(projections[0]), heads(projections[1]), heads(projections[2])};
  return Unpadded(node, MergedAttention(node, padded, score), offsets, tokens);
}

std::array<Tensor, 3> Thirds(const Node& node, const Tensor& x, const Shape& widths) {
  node.Require(x.Rank() == 2 && widths.Rank() == 3 && std::ranges::min(widths) >= 0 &&
                   widths[0] + widths[1] + widths[2] == x.Dim(1),
               "the columns do not divide into queries, keys and values");
  const auto part = [&](const Size& first, const Size& width) {
    return Map({x.Dim(0), width}, [&](const Index& at) { return x[{at[0], first + at[1]}]; });
  };
  return {part(0, widths[0]), part(widths[0], widths[1]), part(widths[0] + widths[1], widths[2])};
}

Tensor PackedAttention(const Node& node) {
  const Tensor projected = Biased(node, Call(node, "MatMul", {node.Input(0), node.Input(1)}), 2);
  const Shape widths = node.Has("qkv_hidden_sizes") ? Shape::Of(node.Ints("qkv_hidden_sizes"))
                                                    : Shape(3, projected.shape().back() / 3);
  return Attention(node, Thirds(node, projected, widths), 3);
}

Tensor PackedMultiHeadAttention(const Node& node) {
  const Tensor& x = node.Input(0);
  Tensor together;
  Shape widths;
  if (x.Rank() == 4) {  // [token, head, part, channel]
    widths = Shape(3, x.Dim(1) * x.Dim(3));
    together = Reshaped(Transposed(node, x, std::array{0, 2, 1, 3}),
                        {x.Dim(0), x.shape().From(1).Count()});
  } else {
    together = Call(node, "Concat", {x, node.Input(1), node.Input(2)}, {{"axis", int64_t{1}}});
    for (int i = 0; i < 3; ++i) widths.push_back(node.Input(i).Dim(1));
  }
  return Attention(node, Thirds(node, Biased(node, together, 3), widths), 4);
}

}  // namespace
}  // namespace contrib

Family ContribUnpaddedOperators() {
  using namespace contrib;
  return {
      {"com.microsoft:PackedAttention", PackedAttention},
      {"com.microsoft:PackedMultiHeadAttention", PackedMultiHeadAttention},
      {"com.microsoft:RemovePadding", RemovePadding},
      {"com.microsoft:RestorePadding", RestorePadding},
  };
}

}  // namespace radeonml::ops
