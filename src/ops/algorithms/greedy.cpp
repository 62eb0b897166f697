#include "ops/algorithms/greedy.h"

#include <algorithm>
#include <utility>

#include "ops/bits.h"

namespace radeonml::ops {
namespace {

Expr AreDisjoint(const Expr& a, const Expr& b) { return (a & b) == 0; }

/// The length of a loop that only some items need: `count`, clamped to `limit`, or else 0.
Expr StepsIf(const Expr& is_needed, const Expr& count, const Size& limit) {
  return ToIndex(Select(is_needed, Cast(count, DType::kInt32), 0), limit + 1);
}

}  // namespace

GreedyPicks::GreedyPicks(const Tensor& eligible, const Conflict& conflict)
    : eligible_(Stored(eligible)), words_{eligible.Dim(0), eligible.Dim(1) / kWordBits} {
  conflicts_ = Map(words_.Joined({eligible.Dim(1)}), [&](const Index& at) {
    const Expr first = at[1] * kWordBits;
    const Expr steps = StepsIf(eligible_[at.Without(1)], at[2] - first, kWordBits);
    return WordOf(steps, [&](const Expr& bit) { return conflict(at[0], at[2], first + bit); });
  });
  picks_ = PickedAmong(eligible_);
}

/// The eligible items that conflict with no pick in the words before their own.
Tensor GreedyPicks::Unopposed() const {
  return Map(eligible_.shape(), [&](const Index& at) {
    const Expr steps = StepsIf(eligible_[at], at[1] / kWordBits, words_[1]);
    return Fold(eligible_[at], steps, words_[1], [&](const Expr& is_free, const Expr& word) {
      return is_free && AreDisjoint(conflicts_[at.Inserted(1, word)], picks_[at.With(1, word)]);
    });
  });
}

/// Within a word, one thread picks in order.
Tensor GreedyPicks::PickedAmong(const Tensor& unopposed) const {
  return Map(words_, [&](const Index& at) {
    return Fold(Literal(DType::kUInt32, 0), kWordBits, kWordBits,
                [&](const Expr& word, const Expr& bit) {
                  const Expr item = at[1] * kWordBits + bit;
                  return WithBit(
                      word, bit,
                      unopposed[{at[0], item}] && AreDisjoint(conflicts_[at.Joined({item})], word));
                });
  });
}

void GreedyPicks::Refine() {
  // A round for each word is sure to be enough. Rounding that up lets many widths share a plan.
  int64_t enough = 4;
  while (enough < rounds_ && words_[1] > enough) enough *= 2;
  for (int64_t round = std::min(rounds_, enough); round > 0; --round) {
    previous_ = std::exchange(picks_, PickedAmong(Unopposed()));
  }
  rounds_ *= 2;
  seen_ = Map(words_, [&](const Index& at) {
    return Fold(Literal(DType::kInt32, 0), at[1] + 1, words_[1],
                [&](const Expr& count, const Expr& word) {
                  return count + PopCount(picks_[at.With(1, word)]);
                });
  });
}

Expr GreedyPicks::HasSettled() const {
  return Reduce(Op::kMin, words_, [&](const Index& at) { return picks_[at] == previous_[at]; });
}

}  // namespace radeonml::ops
