// Pools: reductions over a sliding window, or over the whole image.

#include <algorithm>
#include <optional>

#include "ir/bounds.h"
#include "ops/algorithms/reduce.h"
#include "ops/common.h"
#include "ops/maths.h"
#include "ops/registry.h"
#include "ops/window.h"

namespace radeonml::ops {
namespace {

Window PoolWindow(const Node& node) {
  const Tensor& x = node.Input(0);
  return Window::Sliding(node, x.shape().Picked(SpatialAxes(node, x)),
                         Shape::Of(node.Ints("kernel_shape")), /*may_exceed_input=*/true);
}

/// How many taps along each axis can be on the image at once, if that leaves out most of them. A
/// pool has no weights, so a tiny model can ask for a window of any size.
std::optional<Shape> UsefulTaps(const Window& window) {
  constexpr double kIdleTaps = 256;
  Shape useful;
  Expr all_count = Amount(1);
  Expr useful_count = Amount(1);
  for (const WindowAxis& axis : window.axes()) {
    useful.push_back(Min(axis.kernel, CeilDiv(axis.input, axis.dilation)));
    all_count = all_count * Amount(axis.kernel);
    useful_count = useful_count * Amount(useful.back());
  }
  return Holds(all_count > 2 * useful_count + kIdleTaps) ? std::optional(useful) : std::nullopt;
}

/// How many taps of a window that starts at `corner` lie before `position`.
Expr TapsBefore(const WindowAxis& axis, const Expr& corner, const Size& position) {
  return Clamp((position - corner + axis.dilation - 1) / axis.dilation, 0, axis.kernel);
}

Index Corner(const Window& window, const Index& at) {
  return window.Source(at, Index(at.size(), IndexLiteral(0)));
}

/// Combines `term` of the output's index and the input's, over what the window covers of the input.
Tensor Pooled(Op combiner, const Tensor& x, const Window& window,
              const std::function<Expr(const Index& at, const Index& source)>& term) {
  const std::optional<Shape> useful = UsefulTaps(window);
  return Map(x.shape().Slice(0, 2).Joined(window.OutputShape()), [&](const Index& at) {
    const Index corner = Corner(window, at.From(2));
    return Reduce(combiner, useful.value_or(window.KernelShape()), [&](Index tap) {
      Expr is_tap = Bool(true);
      for (int i = 0; useful && i < tap.Rank(); ++i) {
        const WindowAxis& axis = window.axes()[i];
        tap[i] = tap[i] + TapsBefore(axis, corner[i], 0);
        is_tap = is_tap && tap[i] < axis.kernel;
      }
      const Index source = window.Source(at.From(2), tap);
      const Expr value = term(at, at.Slice(0, 2).Joined(source));
      return If(is_tap && window.IsInside(source), value, Neutral(combiner, value.dtype()));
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

/// How many taps of the window for `at` count towards its average.
///
/// ceil_mode lets the last window reach beyond the padding. ONNX's reference counts those taps as
/// padding, and PyTorch and ONNX Runtime do not. PyTorch's models must keep their answers, and it
/// has no dilated averages, so only those follow the reference.
Expr TapCount(const Window& window, const Index& at, bool counts_padding, DType real) {
  const bool is_dilated =
      std::ranges::any_of(window.axes(), [](const WindowAxis& axis) { return axis.dilation > 1; });
  const bool is_whole =
      (counts_padding && is_dilated) ||
      window.IsInside(window.Source(at, Variables(window.KernelShape()))).Is(Bool(true));
  const Index corner = Corner(window, at);
  Expr count = Literal(real, 1);
  for (int i = 0; const WindowAxis& axis : window.axes()) {
    const auto before = [&](const Size& position) { return TapsBefore(axis, corner[i], position); };
    const Expr taps =
        counts_padding ? before(axis.input + axis.pad_after) : before(axis.input) - before(0);
    count = count * Cast(is_whole ? axis.kernel.expr() : Max(taps, 1), real);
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
    const Expr count = TapCount(window, at.From(2), node.Flag("count_include_pad"), sum.dtype());
    return Narrow(sum[at] / count, x.dtype());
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
