#pragma once

#include <functional>

#include "ops/node.h"

namespace radeonml::ops {

/// An associative operation, and the value that it leaves others unchanged with.
struct Monoid {
  std::function<Expr(const Expr&, const Expr&)> combine;
  Expr neutral;
};

/// Each element combined with all before it along `axis`; or only those, if it is `exclusive`.
Tensor Scanned(const Monoid& monoid, const Tensor& x, int axis, bool exclusive);
Tensor Scanned(Op combiner, const Tensor& x, int axis, bool exclusive);

}  // namespace radeonml::ops
