#include "ops/algorithms/bitmap.h"

#include "ops/algorithms/search.h"
#include "ops/bits.h"

namespace radeonml::ops {

Expr WordOf(const Operand& count, const std::function<Expr(const Expr& bit)>& is_set) {
  return Fold(Literal(DType::kUInt32, 0), count, kWordBits,
              [&](const Expr& word, const Expr& bit) { return WithBit(word, bit, is_set(bit)); });
}

Expr WithBit(const Expr& word, const Expr& bit, const Expr& is_set) {
  return word | (Cast(is_set, DType::kUInt32) << bit);
}

Expr PopCount(const Expr& word) {
  const Expr pairs = word - ((word >> 1) & 0x55555555);
  const Expr nibbles = (pairs & 0x33333333) + ((pairs >> 2) & 0x33333333);
  const Expr bytes = (nibbles + (nibbles >> 4)) & 0x0F0F0F0F;
  return Cast((bytes * 0x01010101) >> 24, DType::kInt32);
}

Expr CountedBitmap::Count(const Expr& line) const { return seen[{line, (seen.Dim(1) - 1).expr()}]; }

Expr CountedBitmap::Position(const Expr& line, const Expr& rank) const {
  const Index at = {line, IndexLiteral(0)};
  const Expr word = CountBelow(seen, at, 1, rank + 1);
  const Expr bits = OnLine(words, at, 1, word);
  const Expr wanted = OnLine(seen, at, 1, word) - rank;  // From that bit to the word's end.
  const Expr bit = PartitionPoint(
      Literal(DType::kInt32, 0), Literal(DType::kInt32, kWordBits - 1), kWordBits - 1,
      [&](const Expr& i) { return PopCount(bits >> Cast(i + 1, DType::kUInt32)) >= wanted; });
  return word * kWordBits + bit;
}

}  // namespace radeonml::ops
