// How attention is told where its tokens stand.

#include <algorithm>
#include <cmath>

#include "ops/common.h"
#include "ops/contrib/compose.h"
#include "ops/contrib/heads.h"
#include "ops/maths.h"
#include "ops/registry.h"

namespace radeonml::ops {
namespace contrib {
namespace {

/// Without "num_heads", a head has two channels for each column of the cosines.
Tensor RotaryHeads(const Node& node) {
  const Tensor& x = node.Input(0);
  const Tensor& cos = node.Input(2);
  node.Require(cos.Rank() == 2 && cos.Dim(1) > 0, "the cosines need a column for each pair");
  const Size turned = cos.Dim(1) * 2;
  const int64_t stated = node.Int("rotary_embedding_dim");
  node.Require(stated == 0 || (turned == stated && (x.Rank() == 4 || node.Flag("num_heads"))),
               "\"rotary_embedding_dim\" needs \"num_heads\", and cosines of half its size");
  node.Require(x.Rank() == 3 || x.Rank() == 4, "the input needs 3 or 4 axes");
  const Size count = node.Flag("num_heads") ? node.Int("num_heads") : x.Dim(2) / turned;
  Tensor heads = x.Rank() == 4 ? x : Heads(node, x, count);
  node.Require(stated != 0 || heads.Dim(3) == turned, "the cosines need {} columns",
               heads.Dim(3) / 2);
  return heads;
}

Tensor RotaryEmbedding(const Node& node) {
  const Tensor x = RotaryHeads(node);
  const auto position = [&](const Expr& batch, const Expr& token, const Expr&) {
    if (node.Input(1).Rank() < 2) return node.ScalarInput(1) + token;
    return Broadcast(Broadcasting(node, 1, {x.Dim(0), x.Dim(2)}), {batch, token});
  };
  const Tensor y = Rotated(node, x, 2, node.Flag("interleaved"), position);
  return node.Input(0).Rank() == 4 ? y : Merged(y);
}

/// A token has a time, a row and a column, and each pair of channels turns by one of them.
Tensor MRotaryEmbedding(const Node& node) {
  const Tensor x = RotaryHeads(node);
  const Tensor ids = Shaped(node, 1, {3, x.Dim(0), x.Dim(2)});
  const Dims sections = node.Ints("mrope_section");
  const auto position = [&](const Expr& batch, const Expr& token, const Expr& pair) {
    const auto id = [&](int which) { return ids[{IndexLiteral(which), batch, token}]; };
    if (!node.Flag("mrope_layout")) {
      return Select(pair < sections[0], id(0),
                    Select(pair < sections[0] + sections[1], id(1), id(2)));
    }
    const auto takes = [&](int which) { return pair % 3 == which && pair < 3 * sections[which]; };
    return Select(takes(1), id(1), Select(takes(2), id(2), id(0)));
  };
  const Tensor y = Rotated(node, x, 2, node.Flag("interleaved"), position);
  return node.Input(0).Rank() == 4 ? y : Merged(y);
}

/// T5's bucket of each distance up to `farthest`. Half of the buckets are for one distance each,
/// and the others grow geometrically.
Tensor Buckets(int64_t count, int64_t farthest) {
  const int64_t exact = count / 2;
  std::vector<int64_t> buckets(farthest + 1);
  for (int64_t distance = 0; distance <= farthest; ++distance) {
    constexpr double kNudge = 1e-9;  // A whole power must not fall just short of its bucket.
    const double share = std::log(1.0 * distance / exact) / std::log(1.0 * farthest / exact);
    buckets[distance] =
        distance < exact
            ? distance
            : std::min(exact + static_cast<int64_t>(share * (count - exact) + kNudge), count - 1);
  }
  return Constant(HostTensor::FromInts(DType::kInt32, {farthest + 1}, buckets));
}

Tensor RelativePositionBias(const Node& node) {
  const Tensor& given = node.Input(0);
  node.Require(given.Rank() == 2, "the table must be a matrix");
  const Tensor table = Reshaped(given, {given.Dim(1), given.Dim(0)});  // It is stored by columns.
  const bool looks_ahead = node.Flag("is_bidirectional");
  const int64_t count = given.Dim(0).value() / (looks_ahead ? 2 : 1);
  const int64_t farthest = node.Int("max_distance");
  node.Require(count > 1 && farthest > count / 2 && farthest <= 1 << 20,
               "{} buckets do not suit a distance of {}", count, farthest);
  const Tensor buckets = Buckets(count, farthest);
  return Map(CheckedShape(node, {1, table.Dim(0), node.HostSize(1), node.HostSize(2)}),
             [&](const Index& at) {
               const Expr behind = at[2] - at[3];
               const Expr distance = Max(behind, looks_ahead ? -behind : IndexLiteral(0));
               const Expr bucket = buckets[{Min(distance, farthest)}];
               return table[{
                   at[1], ToIndex(looks_ahead ? Select(behind < 0, bucket + count, bucket) : bucket,
                                  table.Dim(1))}];
             });
}

/// Each query scales its row of the bias by two gates, which are the halves of its projection.
Tensor GatedRelativePositionBias(const Node& node) {
  const Tensor queries = Heads(node, Biased(node, node.Input(0), 1), node.Int("num_heads"));
  const Tensor projected = Biased(node, Call(node, "MatMul", {queries, node.Input(3)}), 4);
  const Shape shape = queries.shape().With(3, queries.Dim(2));
  const Tensor bias = Broadcasting(node, 2, shape);
  const Tensor gains = Broadcasting(node, 5, shape);
  node.Require(projected.Rank() == 4 && projected.Dim(3) % 2 == 0,
               "the weights need an even number of columns");
  const Size half = projected.Dim(3) / 2;
  const Tensor gates = Map(shape.With(3, 2), [&](const Index& at) {
    return Logistic(Reduce(Op::kAdd, {half}, [&](const Index& k) {
      return Widen(projected[at.With(3, at[3] * half + k[0])]);
    }));
  });
  return Map(shape, [&](const Index& at) {
    const auto gate = [&](int which) { return gates[at.With(3, IndexLiteral(which))]; };
    return Narrow(
        (gate(0) * (gate(1) * Widen(Broadcast(gains, at)) - 1) + 2) * Widen(Broadcast(bias, at)),
        bias.dtype());
  });
}

}  // namespace
}  // namespace contrib

Family ContribPositionOperators() {
  using namespace contrib;
  return {
      {"com.microsoft:GatedRelativePositionBias", GatedRelativePositionBias},
      {"com.microsoft:MRotaryEmbedding", MRotaryEmbedding},
      {"com.microsoft:RelativePositionBias", RelativePositionBias},
      {"com.microsoft:RotaryEmbedding", RotaryEmbedding},
  };
}

}  // namespace radeonml::ops
