#pragma once

#include <functional>

#include "ops/algorithms/bitmap.h"
#include "ops/node.h"

namespace radeonml::ops {

/// On each line, picks every item that conflicts with none picked before it.
///
/// That rule is applied to all items at once, in rounds, until a round changes nothing. A round
/// settles at least one more word of items of a line, and a dozen usually settle them all. The
/// conflicts are stored, at one bit for each pair of items.
class GreedyPicks {
 public:
  using Conflict = std::function<Expr(const Expr& line, const Expr& item, const Expr& earlier)>;

  /// `eligible` is a matrix of bools, whose lines are a whole number of words long.
  GreedyPicks(const Tensor& eligible, const Conflict& conflict);

  /// Runs more rounds: twice as many as the last time, unless fewer are sure to settle a line.
  void Refine();
  /// What a host read between two refinements must keep.
  Values State() const { return {eligible_, conflicts_, picks_, seen_}; }

  /// Whether the last round changed nothing, so that the picks are final. It is a reduction.
  Expr HasSettled() const;
  CountedBitmap Picks() const { return {picks_, seen_}; }

 private:
  Tensor Unopposed() const;
  Tensor PickedAmong(const Tensor& unopposed) const;

  Tensor eligible_;
  Shape words_;       ///< Lines, and words on each.
  Tensor conflicts_;  ///< By line, word of earlier items, and item.
  Tensor picks_;      ///< A bit for each item.
  Tensor previous_;   ///< The same, a round before.
  Tensor seen_;       ///< The number of picks to the end of each word.
  int64_t rounds_ = 12;
};

}  // namespace radeonml::ops
