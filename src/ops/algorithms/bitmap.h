// Lines of bits, which are stored as matrices of uint32 words.
#pragma once

#include "ops/node.h"

namespace radeonml::ops {

constexpr int64_t kWordBits = 32;

/// The word whose first `count` bits are `is_set(bit)`. The others are 0, and are not computed.
Expr WordOf(const Operand& count, const std::function<Expr(const Expr& bit)>& is_set);
Expr WithBit(const Expr& word, const Expr& bit, const Expr& is_set);

/// The number of set bits, as an int32.
Expr PopCount(const Expr& word);

/// Finds set bits by their rank, which is how a stream is compacted without a scatter.
struct CountedBitmap {
  Tensor words;  ///< By line and word.
  Tensor seen;   ///< The number of set bits from the start of the line to the end of each word.

  /// The number of set bits on a line, and the position of the one that has `rank` before it. All
  /// three are of type int32.
  Expr Count(const Expr& line) const;
  Expr Position(const Expr& line, const Expr& rank) const;
};

}  // namespace radeonml::ops
