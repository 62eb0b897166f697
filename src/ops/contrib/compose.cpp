#include "ops/contrib/compose.h"

#include <fmt/ranges.h>

#include "ops/bits.h"
#include "ops/common.h"
#include "ops/precision.h"

namespace radeonml::ops::contrib {

Tensor Shaped(const Node& node, int input, const Shape& shape) {
  const Tensor& tensor = Optional(node, input);
  node.Require(tensor.IsNull() || tensor.shape() == shape, "input {} needs the shape {}", input,
               shape.hints());
  return tensor;
}

Tensor Broadcasting(const Node& node, int input, const Shape& shape) {
  const Tensor& tensor = Optional(node, input);
  node.Require(BroadcastsTo(node, tensor, shape), "input {} does not broadcast to {}", input,
               shape.hints());
  return tensor;
}

Tensor Plus(const Tensor& x, const Tensor& addend) {
  if (addend.IsNull()) return x;
  const Tensor terms = Unrounded(x);
  return Map(x.shape(), [&](const Index& at) {
    return Narrow(Widen(terms[at]) + Widen(Cast(Broadcast(addend, at), x.dtype())), x.dtype());
  });
}

Tensor Biased(const Node& node, const Tensor& x, int input) {
  if (!node.HasInput(input)) return x;
  node.Require(x.Rank() > 0, "a scalar takes no bias");
  return Plus(x, Shaped(node, input, {x.shape().back()}));
}

Tensor Transposed(const Node& node, const Tensor& x, std::span<const int> order) {
  return Call(node, "Transpose", {x}, {{"perm", Dims(order.begin(), order.end())}});
}

Tensor ChannelsFirst(const Node& node, const Tensor& x) {
  node.Require(x.Rank() >= 3, "an image needs at least 3 axes");
  return Map(x.shape().Without(x.Rank() - 1).Inserted(1, x.shape().back()),
             [&](const Index& at) { return x[at.Without(1).Joined({at[1]})]; });
}

Tensor ChannelsLast(const Node& node, const Tensor& x) {
  node.Require(x.Rank() >= 3, "an image needs at least 3 axes");
  return Map(x.shape().Without(1).Joined({x.Dim(1)}),
             [&](const Index& at) { return x[at.Without(at.Rank() - 1).Inserted(1, at.back())]; });
}

Expr CodeAt(const Tensor& bytes, const Index& at, int64_t bits) {
  const auto byte = [&](const Expr& bit) {
    return Cast(bytes[at.With(at.Rank() - 1, bit / 8)], DType::kUInt32);
  };
  const Expr first = at.back() * bits;
  const Expr word = 8 % bits == 0 ? byte(first) : byte(first) | (byte(first + bits - 1) << 8);
  return Cast((word >> (first % 8)) & ((1 << bits) - 1), DType::kFloat32);
}

Tensor RealProduct(const Node& node, const Quantized& a, const Quantized& b,
                   const Tensor& whole_bias) {
  const Tensor product = Call(node, "MatMulInteger", {a.values, b.values, a.zero, b.zero});
  const Shape& shape = product.shape();
  node.Require(BroadcastsTo(node, a.scale, shape) && BroadcastsTo(node, b.scale, shape) &&
                   BroadcastsTo(node, whole_bias, shape),
               "the scales and the bias must broadcast to {}", shape.hints());
  const Tensor sums = Plus(product, whole_bias);
  return Map(shape, [&](const Index& at) {
    return Cast(sums[at], DType::kFloat32) *
           (Widen(Broadcast(a.scale, at)) * Widen(Broadcast(b.scale, at)));
  });
}

}  // namespace radeonml::ops::contrib
