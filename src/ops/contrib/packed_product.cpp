// MatMulNBits: a product whose weights have a few bits each, and a scale for each block of them.

#include "ops/common.h"
#include "ops/contrib/compose.h"
#include "ops/registry.h"

namespace radeonml::ops {
namespace contrib {
namespace {

/// An input with a row for each column of the product. Exporters give those any shape.
class Rows {
 public:
  Rows(const Node& node, int input, const Size& length)
      : tensor_(node.Input(input)), length_(length) {
    node.Require(tensor_.shape().Count() == length * node.Int("N"),
                 "input {} needs {} rows of {} elements", input, node.Int("N"), length);
    // With an axis for the rows, a kernel may have it transposed.
    if (tensor_.Rank() == 1) tensor_ = Reshaped(tensor_, {node.Int("N"), length});
  }

  Expr At(const Expr& row, const Expr& position) const {
    return tensor_[Unflatten(row * length_ + position, tensor_.shape())];
  }

  /// Of a row of bytes that is a run of fields, the lowest bits first.
  Expr Field(const Expr& row, const Expr& position, int64_t bits) const {
    const Expr byte = Cast(At(row, position / (8 / bits)), DType::kUInt32);
    const Expr shift = Cast(position % (8 / bits) * bits, DType::kUInt32);
    return Cast(Binary(Op::kAnd, Binary(Op::kShr, byte, shift), (1 << bits) - 1), DType::kFloat32);
  }

 private:
  Tensor tensor_;
  Size length_;
};

Expr Weight(const Node& node, const Expr& k, const Expr& column) {
  const int64_t bits = node.Int("bits");
  const int64_t block_size = node.Int("block_size");
  const Size blocks = CeilDiv(node.Int("K"), block_size);
  const Expr block = k / block_size;
  Expr zero = Literal(DType::kFloat32, 1 << (bits - 1));
  if (node.HasInput(3)) {
    zero = IsFloat(node.Input(3).dtype())
               ? Widen(Rows(node, 3, blocks).At(column, block))
               : Rows(node, 3, CeilDiv(blocks, 8 / bits)).Field(column, block, bits);
  }
  const Expr steps = Rows(node, 1, blocks * (block_size * bits / 8)).Field(column, k, bits);
  return (steps - zero) * Widen(Rows(node, 2, blocks).At(column, block));
}

/// The weights are unpacked inside the product. As a tensor of their own, they would be stored.
Tensor MatMulNBits(const Node& node) {
  const Tensor& a = node.Input(0);
  const Size depth = node.Int("K");
  node.Require(a.Rank() > 0 && a.shape().back() == depth, "A needs {} columns", depth);
  const int last = a.Rank() - 1;
  const Tensor y = Map(a.shape().With(last, node.Int("N")), [&](const Index& at) {
    return Dot(
        {depth}, [&](const Index& k) { return a[at.With(last, k[0])]; },
        [&](const Index& k) { return Narrow(Weight(node, k[0], at[last]), a.dtype()); });
  });
  return Biased(node, y, 5);
}

}  // namespace
}  // namespace contrib

Family ContribPackedProductOperators() {
  return {{"com.microsoft:MatMulNBits", contrib::MatMulNBits}};
}

}  // namespace radeonml::ops
