// Operators that make a tensor from a few numbers.

#include "ops/common.h"
#include "ops/maths.h"
#include "ops/registry.h"

namespace radeonml::ops {
namespace {

Tensor ConstantOfShape(const Node& node) {
  Expr value = Literal(DType::kFloat32, 0);
  if (node.Has("value")) {
    const auto& given = node.Get<HostTensor>("value");
    node.Require(given.count() == 1, "\"value\" must have one element, and has {}", given.count());
    value = Carried(given.Reshaped({}), node.strings(), node.complexes())[{}];
  }
  return Map(CheckedShape(node, node.HostSizes(0)), [&](const Index&) { return value; });
}

Tensor EyeLike(const Node& node) {
  const Tensor& x = node.Input(0);
  node.Require(x.Rank() == 2, "the input must be a matrix");
  const Expr k = Literal(DType::kInt64, node.Int("k"));
  return Map(x.shape(), [&](const Index& at) {
    return Cast(at[1] - at[0] == k, node.Type("dtype", x.dtype()));
  });
}

/// max(ceil((limit - start) / delta), 0), of uniform expressions.
Size StepCount(const Expr& start, const Expr& limit, const Expr& delta) {
  if (IsFloat(start.dtype())) {
    const auto real = [](const Expr& x) { return Cast(x, DType::kFloat64); };
    return Size(Max(Ceil((real(limit) - real(start)) / real(delta)), 0));
  }
  // The distance between any two signed integers fits an unsigned one.
  const auto wide = [](const Expr& x) { return Cast(x, DType::kUInt64); };
  const Expr rises = delta > 0;
  const Expr distance = Select(rises, wide(limit) - wide(start), wide(start) - wide(limit));
  const Expr stride = Select(rises, wide(delta), -wide(delta));
  const Expr steps = Min((distance - 1) / stride, 2 * Size::kLargestSymbolic) + 1;
  const Size count(Select(Select(rises, start < limit, limit < start), steps, 0));
  // Range(0, N, 1) has N elements by construction, which lets later index arithmetic cancel.
  const Size plain = Size(limit) - Size(start);
  return delta.Is(Literal(delta.dtype(), 1)) && plain == count ? plain : count;
}

Tensor NumberRange(const Node& node) {
  const Expr start = node.ScalarInput(0);
  const Expr delta = node.ScalarInput(2);
  const Expr step = node.HostValue(2);
  node.Require(Holds(Cast(step, DType::kBool)), "the step is 0");
  const Size count = StepCount(node.HostValue(0), node.HostValue(1), step);
  return Map(CheckedShape(node, {count}), [&](const Index& at) { return start + at[0] * delta; });
}

Tensor OneHot(const Node& node) {
  const Tensor& indices = node.Input(0);
  const Tensor& values = node.Input(2);
  node.Require(values.shape().Count() == 2, "the values must be two: off and on");
  const Size depth = node.HostSize(1);
  const int axis = node.Axis("axis", indices.Rank() + 1);
  const auto value = [&](int which) {
    return values[Unflatten(IndexLiteral(which), values.shape())];
  };
  return Map(CheckedShape(node, indices.shape().Inserted(axis, depth)), [&](const Index& at) {
    Expr hot = Cast(indices[at.Without(axis)], DType::kInt64);
    if (node.version() >= 11) hot = Select(hot < 0, hot + depth, hot);
    return Select(hot == at[axis], value(1), value(0));
  });
}

}  // namespace

Family GeneratorOperators() {
  return {
      {"ConstantOfShape", ConstantOfShape},
      {"EyeLike", EyeLike},
      {"OneHot", OneHot},
      {"Range", NumberRange},
  };
}

}  // namespace radeonml::ops
