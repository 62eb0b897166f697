// Internal operators, which only the graphs of filters have.

#include <algorithm>
#include <limits>

#include "ir/traverse.h"
#include "ops/common.h"
#include "ops/maths.h"
#include "ops/registry.h"

namespace radeonml::ops {
namespace {

/// A kernel can report only a bad index, so a value that is not finite is turned into one.
Tensor RequireFinite(const Node& node) {
  return Elementwise(node.Input(0), [&](const Expr& x) {
    const Expr is_finite = Abs(x) <= std::numeric_limits<float>::max();
    return Select(node.CheckedPosition(Cast(!is_finite, DType::kInt32) * 2, 2) == 0, x, 0);
  });
}

/// As Where, but each side is computed only where it is chosen. For that, all the maps between it
/// and the further inputs are inlined.
Tensor LazyWhere(const Node& node) {
  const std::span given = std::span(node.Inputs()).subspan(3);
  Rewriter inlined = Inlining([&](const Tensor& tensor) {
    return tensor->knowledge != Knowledge::kData ||
           std::ranges::count(given, tensor.serial(), &Tensor::serial) > 0;
  });
  return Map(node.Input(1).shape(), [&](const Index& at) {
    return If(Broadcast(node.Input(0), at), inlined(node.Input(1)[at]), inlined(node.Input(2)[at]));
  });
}

}  // namespace

Family FilterOperators() {
  return {
      {"radeonml:RequireFinite", RequireFinite},
      {"radeonml:Stored", [](const Node& node) { return Stored(node.Input(0)); }},
      {"radeonml:LazyWhere", LazyWhere},
  };
}

}  // namespace radeonml::ops
