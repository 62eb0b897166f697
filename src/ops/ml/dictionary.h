#pragma once

#include "ops/algorithms/reduce.h"
#include "ops/node.h"

namespace radeonml::ops::ml {

/// Keys in ascending order with their values, for a binary search on the device. Every NaN is the
/// same key.
class Dictionary {
 public:
  /// From two vectors of one length. `tie` says which of equal keys counts.
  Dictionary(const HostTensor& keys, const HostTensor& values, Tie tie);
  /// From a value of `Kind::kMap`, which is sorted on the device.
  explicit Dictionary(const Value& map);

  const Tensor& values() const { return values_; }
  /// The value for each of `keys`, or `fallback`.
  Tensor Translated(const Tensor& keys, const Operand& fallback) const;

 private:
  Tensor keys_;
  Tensor values_;
};

}  // namespace radeonml::ops::ml
