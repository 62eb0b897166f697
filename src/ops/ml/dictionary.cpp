#include "ops/ml/dictionary.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <utility>
#include <vector>

#include "ops/algorithms/search.h"
#include "ops/algorithms/sort.h"
#include "ops/common.h"
#include "ops/maths.h"

namespace radeonml::ops::ml {
namespace {

/// Sorts `order` by `keys`, with NaN last.
template <typename T>
void SortBy(const std::vector<T>& keys, Dims& order) {
  std::ranges::stable_sort(order, [&](int64_t a, int64_t b) {
    return keys[a] < keys[b] || (std::isnan(keys[b]) && !std::isnan(keys[a]));
  });
}

Tensor Picked(const HostTensor& list, const Dims& order) {
  std::vector<std::byte> bytes(list.bytes().size());
  for (int64_t i = 0; const int64_t from : order) {
    StoreScalar(list.dtype(), bytes.data(), i++, list.At(from));
  }
  return Constant({list.dtype(), list.dims(), std::move(bytes)});
}

}  // namespace

Dictionary::Dictionary(const HostTensor& keys, const HostTensor& values, Tie tie) {
  Expect(keys.count() == values.count(), "a value for each key");
  Dims order(keys.count());
  std::iota(order.begin(), order.end(), 0);
  if (tie == Tie::kLast) std::ranges::reverse(order);  // A search finds the first.
  if (IsFloat(keys.dtype())) {
    SortBy(keys.ToFloats(), order);
  } else {
    SortBy(keys.ToInts(), order);
  }
  keys_ = Picked(keys, order);
  values_ = Picked(values, order);
}

Dictionary::Dictionary(const Value& map) {
  const Tensor& keys = map.items().at(0).tensor();
  const Tensor order = SortedOrder(keys, 0, Direction::kAscending);
  keys_ = InOrder(keys, 0, order);
  values_ = InOrder(map.items().at(1).tensor(), 0, order);
}

Tensor Dictionary::Translated(const Tensor& keys, const Operand& fallback) const {
  const Size& count = keys_.Dim(0);
  const Index line = {IndexLiteral(0)};
  return Elementwise(keys, [&](const Expr& key) {
    if (count == 0) return fallback.As(values_.dtype());
    const Expr first = Literal(PositionType(count), 0);
    const Expr found = PartitionPoint(first, first + (count - 1), count, [&](const Expr& position) {
      const Expr other = OnLine(keys_, line, 0, position);
      return !(other >= key || IsNan(other));
    });
    const Expr match = OnLine(keys_, line, 0, found);
    return Select(match == key || (IsNan(match) && IsNan(key)), OnLine(values_, line, 0, found),
                  fallback);
  });
}

}  // namespace radeonml::ops::ml
