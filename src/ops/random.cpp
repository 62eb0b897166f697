// Random operators. An element's bits depend on the seed, the run, the draw and its position alone,
// so they are the same on every device, and wherever fusion computes them.

#include <bit>
#include <cmath>
#include <limits>
#include <numbers>

#include "ops/algorithms/philox.h"
#include "ops/algorithms/reduce.h"
#include "ops/algorithms/scan.h"
#include "ops/algorithms/search.h"
#include "ops/bits.h"
#include "ops/common.h"
#include "ops/maths.h"
#include "ops/registry.h"
#include "ops/small_floats.h"

namespace radeonml::ops {
namespace {

/// The random numbers of one draw, for the elements of a shape.
class Stream {
 public:
  Stream(const Node& node, Shape shape) : shape_(std::move(shape)) {
    const Draw draw = node.NextDraw();
    // The offset keeps 0 and 1 from being specialised, so all draws share their kernels.
    number_ = Cast(Size::Opaque(draw.number + 2).expr(), DType::kUInt32);
    run_ = draw.run_number[{}];
    // Dropout's seed is an integer.
    const uint64_t seed = node.Holds<float>("seed")
                              ? std::bit_cast<uint64_t>(double{node.Float("seed")})
                              : static_cast<uint64_t>(node.Get<int64_t>("seed", 0));
    key_ = {Literal(DType::kUInt32, seed & 0xFFFFFFFF), Literal(DType::kUInt32, seed >> 32)};
  }

  /// Number `which` of the `count` that each element takes, of type uint32 or uint64. Neighbours
  /// share the four words of a block.
  Expr Bits(const Index& at, DType dtype, int which = 0, int count = 1) const {
    const int width = BitWidth(dtype) / 32;
    const int sharing = 4 / (width * count);
    const Expr position = Flatten(at, shape_);
    const Expr block = Cast(position / sharing, DType::kUInt64);
    const std::array words = Philox(
        {Cast(block, DType::kUInt32), Cast(block >> 32, DType::kUInt32), number_, run_}, key_);
    Expr bits;
    for (int slot = 0; slot < sharing; ++slot) {
      const int first = (slot * count + which) * width;
      Expr own = Cast(words[first], dtype);
      if (width == 2) own = own | (Cast(words[first + 1], dtype) << 32);
      bits = slot == 0 ? own : Select(position % sharing == slot, own, bits);
    }
    return bits;
  }

  /// The same, as a float32 or a float64 from 0 to just below 1.
  Expr Fraction(const Index& at, DType real, int which = 0, int count = 1) const {
    const bool is_wide = real == DType::kFloat64;
    const int digits =
        is_wide ? std::numeric_limits<double>::digits : std::numeric_limits<float>::digits;
    const Expr bits = Bits(at, is_wide ? DType::kUInt64 : DType::kUInt32, which, count);
    return Cast(bits >> (BitWidth(real) - digits), real) * std::ldexp(1.0, -digits);
  }

 private:
  Shape shape_;
  std::array<Expr, 2> key_;
  Expr number_;
  Expr run_;
};

Expr Uniform(const Node& node, const Stream& stream, const Index& at, DType dtype) {
  const Expr fraction = stream.Fraction(at, ComputeType(dtype));
  const float low = node.Float("low");
  const float high = node.Float("high");
  // `high - low` could overflow.
  const Expr value = Cast(low * (1 - fraction) + high * fraction, dtype);
  // Rounding must not reach the open end, or leave the range.
  return low <= high ? Select(value < high && value > low, value, low) : value;
}

/// By Box and Muller's transform.
Expr Normal(const Node& node, const Stream& stream, const Index& at, DType dtype) {
  const auto fraction = [&](int which) {
    return stream.Fraction(at, ComputeType(dtype), which, 2);
  };
  const Expr radius = Sqrt(-2 * Log(1 - fraction(0)));
  const Expr standard = radius * Unary(Op::kCos, 2 * std::numbers::pi * fraction(1));
  return Narrow(node.Float("mean") + node.Float("scale") * standard, dtype);
}

/// For both forms: with a shape, and like an input.
Operator Distribution(Expr (*sample)(const Node&, const Stream&, const Index&, DType)) {
  return [sample](const Node& node) {
    const bool is_like = node.HasInput(0);
    const Shape shape =
        is_like ? node.Input(0).shape() : CheckedShape(node, Shape::Of(node.Ints("shape")));
    const DType dtype = node.Type("dtype", is_like ? node.InputType(0) : DType::kFloat32);
    node.Require(IsFloat(dtype) && !IsSmallFloat(dtype), "the output cannot be of type {}", dtype);
    const Stream stream(node, shape);
    return Map(shape, [&](const Index& at) { return sample(node, stream, at, dtype); });
  };
}

/// ONNX's function body for it gives 1 with a probability of 1 - p, against its own description.
Tensor Bernoulli(const Node& node) {
  const Tensor& p = node.Input(0);
  const Stream stream(node, p.shape());
  return Map(p.shape(), [&](const Index& at) {
    return Cast(stream.Fraction(at, ComputeType(p.dtype())) < Widen(p[at]),
                node.Type("dtype", p.dtype()));
  });
}

/// Running totals of each row's weights. Integers add up exactly, so that a class of no weight
/// takes no share of the range.
Tensor CumulativeWeights(const Tensor& logits) {
  constexpr double kHeaviest = 1 << 30;
  const Tensor highest = Reduced(Op::kMax, logits, AxesBetween(1, 2));
  const Tensor weights = Map(logits.shape(), [&](const Index& at) {
    const Expr logit = Widen(logits[at]);
    const Expr weight = Select(Attains(Op::kMax, logit, highest[at]), 1, Exp(logit - highest[at]));
    return Cast(Round(weight * kHeaviest), DType::kUInt64);
  });
  return Scanned(Op::kAdd, weights, 1, /*exclusive=*/false);
}

/// `total * bits / 2^64`, less at most 2. Unlike a remainder, it barely moves with the last bit of
/// a weight, so all devices draw alike.
Expr Share(const Expr& bits, const Expr& total) {
  const auto low = [](const Expr& x) { return x & 0xffff'ffff; };
  return (bits >> 32) * (total >> 32) + ((bits >> 32) * low(total) >> 32) +
         (low(bits) * (total >> 32) >> 32);
}

Tensor Multinomial(const Node& node) {
  const Tensor& logits = node.Input(0);
  node.Require(logits.Rank() == 2, "the input needs an axis for the batch and one for the classes");
  const Shape shape = CheckedShape(node, {logits.Dim(0), node.Int("sample_size")});
  node.Require(logits.Dim(1) > 0 || shape.Count() == 0, "there is no class to draw");
  const Tensor totals = CumulativeWeights(logits);
  const Stream stream(node, shape);
  return Map(shape, [&](const Index& at) {
    const Expr total = totals[at.With(1, (logits.Dim(1) - 1).expr())];
    const Expr target = Share(stream.Bits(at, DType::kUInt64), total);
    return Cast(CountBelow(totals, at, 1, target + 1), node.Type("dtype", DType::kInt32));
  });
}

/// The share of values that Dropout drops, which is 0 outside training.
Expr DropRatio(const Node& node, DType real) {
  if (!node.HasInput(2)) return Literal(real, 0);
  const Expr given = node.HasInput(1) ? Cast(Decoded(node.ScalarInput(1), node.InputType(1)), real)
                                      : Literal(real, 0.5);
  return Select(node.ScalarInput(2), given, 0);
}

std::vector<Tensor> Dropout(const Node& node) {
  const Tensor& x = node.Input(0);
  const DType real = RealType(x.dtype());
  const Expr ratio = DropRatio(node, real);
  if (ratio.Is(Literal(real, 0))) {
    const DType dtype = node.version() < 10 ? x.dtype() : DType::kBool;
    return {x, Map(x.shape(), [&](const Index&) { return Literal(dtype, 1); })};
  }
  node.Require(!(ratio >= 0 && ratio < 1).Is(Bool(false)), "the ratio must be from 0 to below 1");
  const Stream stream(node, x.shape());
  const Tensor mask =
      Map(x.shape(), [&](const Index& at) { return stream.Fraction(at, real) >= ratio; });
  const Tensor y = Map(x.shape(), [&](const Index& at) {
    const DType dtype = node.InputType(0);
    const Expr value = Select(mask[at], Widen(Decoded(x[at], dtype)) / (1 - ratio), 0);
    return IsSmallFloat(dtype) ? Encoded(value, dtype) : Narrow(value, dtype);
  });
  return {y, mask};
}

}  // namespace

Family RandomOperators() {
  return {
      {"Bernoulli", Bernoulli},
      {"Dropout", Dropout},
      {"Multinomial", Multinomial},
      {"RandomNormal", Distribution(Normal)},
      {"RandomNormalLike", Distribution(Normal)},
      {"RandomUniform", Distribution(Uniform)},
      {"RandomUniformLike", Distribution(Uniform)},
  };
}

}  // namespace radeonml::ops
