#pragma once

#include <optional>
#include <span>
#include <unordered_map>

#include "ir/size.h"

namespace radeonml::ir {

/// The values of uniform expressions in one run.
class Valuation {
 public:
  /// Gives the hints, and pins each one that it is asked for.
  Valuation() = default;
  /// The symbols must outlive it.
  explicit Valuation(std::span<const Scalar> symbols) : symbols_(symbols) {}

  Scalar operator()(const Expr& uniform);
  Dims operator()(const Shape& shape);

 private:
  std::optional<std::span<const Scalar>> symbols_;
  std::unordered_map<Digest, Scalar> known_;
};

}  // namespace radeonml::ir
