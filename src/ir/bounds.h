#pragma once

#include <array>
#include <unordered_map>

#include "ir/build.h"

namespace radeonml::ir {

/// A size as a float64, whose products cannot overflow.
inline Expr Amount(const Size& size) { return Cast(size.expr(), DType::kFloat64); }

/// Bounds indices by uniform expressions of float64, so that a guard can test them.
class Bounds {
 public:
  Expr Lower(const Expr& index) { return Bound(index, false); }
  Expr Upper(const Expr& index) { return Bound(index, true); }

 private:
  Expr Bound(const Expr& index, bool is_upper);
  Expr Compute(const Expr& index, bool is_upper);
  Expr OfProduct(const Expr& product, bool is_upper);

  std::array<std::unordered_map<Digest, Expr>, 2> known_;
};

}  // namespace radeonml::ir
