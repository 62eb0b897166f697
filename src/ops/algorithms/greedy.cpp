#include "ops/algorithms/greedy.h"

#include <algorithm>
#include <utility>

#include "ops/algorithms/search.h"
#include "ops/bits.h"

namespace radeonml::ops {
namespace {

Expr NoBits() { return Literal(DType::kUInt32, 0); }

Expr WithBit(const Expr& word, const Expr& position, const Expr& is_set) {
  return word | (Cast(is_set, DType::kUInt32) << position);
}

Expr AreDisjoint(const Expr& a, const Expr& b) { return (a & b) == 0; }

Expr BitCount(const Expr& word) {
  const Expr pairs = word - ((word >> 1) & 0x55555555);
  const Expr nibbles = (pairs & 0x33333333) + ((pairs >> 2) & 0x33333333);
  const Expr bytes = (nibbles + (nibbles >> 4)) & 0x0F0F0F0F;
  return Cast((bytes * 0x01010101) >> 24, DType::kInt32);
}

/// The length of a loop that only some items need: `count`, clamped to `limit`, or else 0.
Expr StepsIf(const Expr& is_needed, const Expr& count, const Size& limit) {
  return ToIndex(Select(is_needed, Cast(count, DType::kInt32), 0), limit + 1);
}

}  // namespace

GreedyPicks::GreedyPicks(const Tensor& eligible, const Conflict& conflict)
    : eligible_(Stored(eligible)), words_{eligible.Dim(0), eligible.Dim(1) / kWord} {
  conflicts_ = Map(words_.Joined({eligible.Dim(1)}), [&](const Index& at) {
    const Expr first = at[1] * kWord;
    const Expr steps = StepsIf(eligible_[at.Without(1)], at[2] - first, kWord);
    return Fold(NoBits(), steps, kWord, [&](const Expr& word, const Expr& bit) {
      return WithBit(word, bit, conflict(at[0], at[2], first + bit));
    });
  });
  picks_ = PickedAmong(eligible_);
}

/// The eligible items that conflict with no pick in the words before their own.
Tensor GreedyPicks::Unopposed() const {
  return Map(eligible_.shape(), [&](const Index& at) {
    const Expr steps = StepsIf(eligible_[at], at[1] / kWord, words_[1]);
    return Fold(eligible_[at], steps, words_[1], [&](const Expr& is_free, const Expr& word) {
      return is_free && AreDisjoint(conflicts_[at.Inserted(1, word)], picks_[at.With(1, word)]);
    });
  });
}

/// Within a word, one thread picks in order.
Tensor GreedyPicks::PickedAmong(const Tensor& unopposed) const {
  return Map(words_, [&](const Index& at) {
    return Fold(NoBits(), kWord, kWord, [&](const Expr& word, const Expr& bit) {
      const Expr item = at[1] * kWord + bit;
      return WithBit(word, bit,
                     unopposed[{at[0], item}] && AreDisjoint(conflicts_[at.Joined({item})], word));
    });
  });
}

void GreedyPicks::Refine() {
  for (int64_t round = std::min(rounds_, words_[1].value()); round > 0; --round) {
    previous_ = std::exchange(picks_, PickedAmong(Unopposed()));
  }
  rounds_ *= 2;
  seen_ = Map(words_, [&](const Index& at) {
    return Fold(Literal(DType::kInt32, 0), at[1] + 1, words_[1],
                [&](const Expr& count, const Expr& word) {
                  return count + BitCount(picks_[at.With(1, word)]);
                });
  });
}

Expr GreedyPicks::HasSettled() const {
  return Reduce(Op::kMin, words_, [&](const Index& at) { return picks_[at] == previous_[at]; });
}

Expr GreedyPicks::Count(const Expr& line) const { return seen_[{line, (words_[1] - 1).expr()}]; }

Expr GreedyPicks::Position(const Expr& line, const Expr& rank) const {
  const Index at = {line, IndexLiteral(0)};
  const Expr word = CountBelow(seen_, at, 1, rank + 1);
  const Expr bits = OnLine(picks_, at, 1, word);
  const Expr wanted = OnLine(seen_, at, 1, word) - rank;  // From the pick to the word's end.
  const Expr bit = PartitionPoint(
      Literal(DType::kInt32, 0), Literal(DType::kInt32, kWord - 1), kWord - 1,
      [&](const Expr& i) { return BitCount(bits >> Cast(i + 1, DType::kUInt32)) >= wanted; });
  return word * kWord + bit;
}

}  // namespace radeonml::ops
