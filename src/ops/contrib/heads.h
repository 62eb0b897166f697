// The parts of attention. Its tensors here have the axes [batch, head, token, channel].
#pragma once

#include <functional>
#include <optional>

#include "ops/node.h"

namespace radeonml::ops::contrib {

/// `count` heads of `size` channels, from column `first` of a [batch, token, column] tensor.
Tensor Heads(const Tensor& x, const Size& first, const Size& count, const Size& size);
/// All the columns of such a tensor as `count` heads. Refuses one that does not divide so.
Tensor Heads(const Node& node, const Tensor& x, const Size& count);
/// The inverse of `Heads`.
Tensor Merged(const Tensor& heads);
/// `heads` after `past`, which may be null.
Tensor Appended(const Node& node, const Tensor& past, const Tensor& heads);

/// Gives the position of a token for one pair of channels, as a number of any integer type.
using PositionOf = std::function<Expr(const Expr& batch, const Expr& token, const Expr& pair)>;

/// Rotates pairs of the first channels by the angles of their token's position. The inputs
/// `cosines` and the one after it have a row for each position, and a column for each pair.
Tensor Rotated(const Node& node, const Tensor& x, int cosines, bool is_interleaved,
               const PositionOf& position);

/// From a scaled product of a query and a key to what enters the softmax, in the type that the
/// operands are computed in. The index is [batch, head, query, key].
using Score = std::function<Expr(const Expr& product, const Index& at)>;

/// `score + bias`. A bias of -infinity hides its key, even from a score that is not finite.
Expr WithBias(const Expr& score, const Expr& bias);

struct Projections {
  Tensor queries;
  Tensor keys;  ///< With fewer heads, each serves a run of the queries' heads.
  Tensor values;
};

/// The stages of an attention. All but the last are of [batch, head, query, key].
struct Attended {
  Tensor products;  ///< Scaled.
  Tensor scores;
  Tensor weights;  ///< All 0 for a query whose every score is -infinity.
  Tensor output;
};

/// The scale is 1/sqrt(channels) unless it is given. `sinks` is null, or has the score of one more
/// key for each head, whose value is 0.
Attended Attend(const Node& node, const Projections& heads, std::optional<float> scale,
                const Score& score, const Tensor& sinks = {});

/// The "scale" of com.microsoft, where 0 stands for none.
std::optional<float> StatedScale(const Node& node);
/// The output with that scale, and with merged heads.
Tensor MergedAttention(const Node& node, const Projections& heads, const Score& score,
                       const Tensor& sinks = {});

}  // namespace radeonml::ops::contrib
