// Pools: reductions over a sliding window, or over the whole image.

#include <algorithm>

#include "ops/algorithms/reduce.h"
#include "ops/common.h"
#include "ops/maths.h"
#include "ops/registry.h"
#include "ops/window.h"

namespace radeonml::ops {
namespace {

Window PoolWindow(const Node& node) {
  const Tensor& x = node.Input(0);
  const Shape image = x.shape().Picked(SpatialAxes(node, x));
  const Shape kernel = Shape::Of(node.Ints("kernel_shape"));
  // No weights back this kernel, so a few bytes of a model could ask for an endless loop.
  constexpr int64_t kMostIdleTaps = 1 << 20;
  node.Require(kernel.Count() <= image.Count() + kMostIdleTaps,
               "the window has {} elements, and the image only {}", kernel.Count(), image.Count());
  return Window::Sliding(node, image, kernel);
}

/// Combines `term` of the output's index and the input's, over what the window covers of the input.
Tensor Pooled(Op combiner, const Tensor& x, const Window& window,
              const std::function<Expr(const Index& at, const Index& source)>& term) {
  return Map(x.shape().Slice(0, 2).Joined(window.OutputShape()), [&](const Index& at) {
    return Reduce(combiner, window.KernelShape(), [&](const Index& tap) {
      const Index source = window.Source(at.From(2), tap);
      const Expr value = term(at, at.Slice(0, 2).Joined(source));
      return If(window.IsInside(source), value, Neutral(combiner, value.dtype()));
    });
  });
}

/// The position in the whole input of the first greatest element of each window.
Tensor MaxPoolIndices(const Node& node, const Window& window) {
  const Tensor& x = node.Input(0);
  const Size count = x.shape().Count();
  const Tensor greatest = Pooled(
      Op::kMax, x, window, [&](const Index&, const Index& source) { return Widen(x[source]); });
  const Tensor first = Pooled(Op::kMin, x, window, [&](const Index& at, const Index& source) {
    return Select(Attains(Op::kMax, Widen(x[source]), greatest[at]),
                  Cast(Flatten(source, x.shape()), PositionType(count)), count);
  });
  std::vector<int> order = AxesBetween(0, x.Rank());
  if (node.Flag("storage_order")) std::reverse(order.begin() + 2, order.end());
  return Elementwise(first, [&](const Expr& position) {
    return Flatten(Unflatten(ToIndex(position, count), x.shape()).Picked(order),
                   x.shape().Picked(order));
  });
}

std::vector<Tensor> MaxPool(const Node& node) {
  const Tensor& x = node.Input(0);
  const Window window = PoolWindow(node);
  return {Pooled(Op::kMax, x, window, [&](const Index&, const Index& source) { return x[source]; }),
          node.OutputCount() > 1 ? MaxPoolIndices(node, window) : Tensor()};
}

/// How many taps of the window for `at` count towards its average. Those beyond the padding, where
/// ceil_mode lets the last window reach, never do.
Expr TapCount(const Window& window, const Index& at, bool counts_padding) {
  const Shape kernel = window.KernelShape();
  if (window.IsInside(window.Source(at, Variables(kernel))).Is(Bool(true))) {
    return kernel.Count().expr();
  }
  const Index corner = window.Source(at, Index(at.size(), IndexLiteral(0)));
  Expr count = IndexLiteral(1);
  for (int i = 0; const WindowAxis& axis : window.axes()) {
    const auto taps_before = [&](const Size& position) {
      return Clamp((position - corner[i] + axis.dilation - 1) / axis.dilation, 0, axis.kernel);
    };
    const Expr taps = counts_padding ? taps_before(axis.input + axis.pad_after)
                                     : taps_before(axis.input) - taps_before(0);
    count = count * Max(taps, 1);
    ++i;
  }
  return count;
}

Tensor AveragePool(const Node& node) {
  const Tensor& x = node.Input(0);
  const Window window = PoolWindow(node);
  const Tensor sum = Pooled(Op::kAdd, x, window,
                            [&](const Index&, const Index& source) { return Widen(x[source]); });
  return Map(sum.shape(), [&](const Index& at) {
    return Narrow(sum[at] / TapCount(window, at.From(2), node.Flag("count_include_pad")),
                  x.dtype());
  });
}

Tensor LpPool(const Node& node) {
  const Tensor& x = node.Input(0);
  const double p = NormOrder(node);
  const Tensor sum = Pooled(Op::kAdd, x, PoolWindow(node), [&](const Index&, const Index& source) {
    return Pow(Abs(Widen(x[source])), p);
  });
  return Elementwise(sum, [&](const Expr& value) { return Narrow(Root(value, p), x.dtype()); });
}

Tensor GlobalMaxPool(const Node& node) {
  const Tensor& x = node.Input(0);
  return Narrowed(Reduced(Op::kMax, x, SpatialAxes(node, x)), x.dtype());
}

Tensor GlobalAveragePool(const Node& node) {
  const Tensor& x = node.Input(0);
  const auto element = [&](const Index& at) { return Widen(x[at]); };
  return Narrowed(Averaged(x.shape(), SpatialAxes(node, x), element), x.dtype());
}

Tensor GlobalLpPool(const Node& node) {
  const Tensor& x = node.Input(0);
  return Narrowed(Norm(x, SpatialAxes(node, x), NormOrder(node)), x.dtype());
}

}  // namespace

Family PoolingOperators() {
  return {
      {"AveragePool", AveragePool},
      {"GlobalAveragePool", GlobalAveragePool},
      {"GlobalLpPool", GlobalLpPool},
      {"GlobalMaxPool", GlobalMaxPool},
      {"LpPool", LpPool},
      {"MaxPool", MaxPool},
  };
}

}  // namespace radeonml::ops
