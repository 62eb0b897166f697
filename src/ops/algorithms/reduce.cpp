#include "ops/algorithms/reduce.h"

#include "ops/common.h"
#include "ops/maths.h"

namespace radeonml::ops {

Tensor Reduced(Op combiner, const Shape& shape, std::span<const int> axes,
               const IndexFunction& element) {
  return Map(Placed(shape, axes, Shape(axes.size(), Size(1))), [&](const Index& at) {
    return Reduce(combiner, shape.Picked(axes),
                  [&](const Index& k) { return element(Placed(at, axes, k)); });
  });
}

Tensor Reduced(Op combiner, const Tensor& x, std::span<const int> axes) {
  return Reduced(combiner, x.shape(), axes, [&](const Index& at) { return Widen(x[at]); });
}

Tensor Averaged(const Shape& shape, std::span<const int> axes, const IndexFunction& element) {
  // The mean of nothing is 0, on which PyTorch's export of EmbeddingBag relies.
  const Size count = shape.Picked(axes).Count();
  return Elementwise(Reduced(Op::kAdd, shape, axes, element),
                     [&](const Expr& sum) { return count == 0 ? sum : sum / count; });
}

Tensor LogSumExpOfShifted(const Shape& shape, std::span<const int> axes,
                          const IndexFunction& shifted) {
  const Tensor ones = Reduced(Op::kAdd, shape, axes, [&](const Index& at) {
    const Expr x = shifted(at);
    return Cast(x == 0, x.dtype());
  });
  const Tensor rest = Reduced(Op::kAdd, shape, axes, [&](const Index& at) {
    const Expr x = shifted(at);
    return Select(x == 0, 0, Exp(x));
  });
  return Map(rest.shape(),
             [&](const Index& at) { return Unary(Op::kLog1p, rest[at] + (ones[at] - 1)); });
}

Tensor Norm(const Tensor& x, std::span<const int> axes, double p) {
  const auto power = [&](const Index& at) { return Pow(Abs(Real(x[at])), p); };
  return Elementwise(Reduced(Op::kAdd, x.shape(), axes, power),
                     [&](const Expr& sum) { return Root(sum, p); });
}

double NormOrder(const Node& node) {
  const double p = node.Holds<float>("p") ? node.Float("p") : static_cast<double>(node.Int("p"));
  node.Require(p > 0, "\"p\" must be positive");
  return p;
}

Expr Attains(Op combiner, const Expr& value, const Expr& extreme) {
  // A NaN makes the extreme NaN, and then only a NaN attains it.
  return IsNan(value) || (combiner == Op::kMax ? value >= extreme : value <= extreme);
}

Tensor PositionOfExtreme(Op combiner, const Tensor& x, std::span<const int> axes, Tie tie) {
  const Tensor extreme = Reduced(combiner, x, axes);
  const Shape domain = x.shape().Picked(axes);
  const Size loser = tie == Tie::kFirst ? domain.Count() - 1 : 0;
  return Reduced(tie == Tie::kFirst ? Op::kMin : Op::kMax, x.shape(), axes, [&](const Index& at) {
    const Expr position = Cast(Flatten(at.Picked(axes), domain), PositionType(domain.Count()));
    return Select(Attains(combiner, Widen(x[at]), extreme[at]), position, loser);
  });
}

}  // namespace radeonml::ops
