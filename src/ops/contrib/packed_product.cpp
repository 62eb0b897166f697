// GEMMs and lookups whose weights have a few bits each, and a scale for each block of them.

#include <array>
#include <functional>

#include "ops/bits.h"
#include "ops/common.h"
#include "ops/contrib/compose.h"
#include "ops/registry.h"
#include "ops/small_floats.h"

namespace radeonml::ops {
namespace contrib {
namespace {

/// An input with a row for each column of the output. Exporters give those any shape.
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

  /// Reads a bit field from a row of bytes. The lowest bits come first.
  Expr Field(const Expr& row, const Expr& position, int64_t bits) const {
    const Expr byte = Cast(At(row, position / (8 / bits)), DType::kUInt32);
    const Expr shift = Cast(position % (8 / bits) * bits, DType::kUInt32);
    return Cast((byte >> shift) & ((1 << bits) - 1), DType::kFloat32);
  }

 private:
  Tensor tensor_;
  Size length_;
};

Expr IntegerWeight(const Node& node, const Expr& k, const Expr& column) {
  const int64_t bits = node.Int("bits");
  const int64_t block_size = node.Int("block_size");
  const Size blocks = CeilDiv(node.Int("K"), block_size);
  // GPTQ may reorder the weights, and then says which block each of them is in.
  const Tensor& order = Optional(node, 4);
  node.Require(order.IsNull() || (order.Rank() == 1 && order.Dim(0) >= node.Int("K")),
               "g_idx needs {} elements", node.Int("K"));
  const Expr block = order.IsNull() ? k / block_size : node.CheckedPosition(order[{k}], blocks);
  Expr zero = Literal(DType::kFloat32, 1 << (bits - 1));
  if (node.HasInput(3)) {
    zero = IsFloat(node.Input(3).dtype())
               ? Widen(Rows(node, 3, blocks).At(column, block))
               : Rows(node, 3, CeilDiv(blocks, 8 / bits)).Field(column, block, bits);
  }
  const Expr steps = Rows(node, 1, blocks * (block_size * bits / 8)).Field(column, k, bits);
  return (steps - zero) * Widen(Rows(node, 2, blocks).At(column, block));
}

/// The weights are unpacked inside the GEMM. As a tensor of their own, they would be stored.
Tensor WeightGemm(const Node& node, const Tensor& a, const Size& depth, const Size& columns,
                  const std::function<Expr(const Expr& k, const Expr& column)>& weight) {
  node.Require(a.Rank() > 0 && a.shape().back() == depth, "A needs {} columns", depth);
  const int last = a.Rank() - 1;
  return Map(a.shape().With(last, columns), [&](const Index& at) {
    return Dot(
        {depth}, [&](const Index& k) { return a[at.With(last, k[0])]; },
        [&](const Index& k) { return Narrow(weight(k[0], at[last]), a.dtype()); });
  });
}

Tensor MatMulNBits(const Node& node) {
  return Biased(node,
                WeightGemm(node, node.Input(0), node.Int("K"), node.Int("N"),
                           std::bind_front(IntegerWeight, std::cref(node))),
                5);
}

/// What the sixteen codes of bitsandbytes stand for, in FP4 and in NF4.
constexpr std::array<std::array<double, 16>, 2> kLevels = {{
    {0, 1.0 / 192, 2.0 / 3, 1, 1.0 / 3, 0.5, 1.0 / 6, 0.25, -0.0, -1.0 / 192, -2.0 / 3, -1,
     -1.0 / 3, -0.5, -1.0 / 6, -0.25},
    {-1, -0.696192801, -0.525073051, -0.394917488, -0.284441382, -0.184773430, -0.0910500363, 0,
     0.0795802996, 0.160930201, 0.246112302, 0.337915242, 0.440709829, 0.562617004, 0.722956836, 1},
}};

/// Its blocks run on from one column into the next, and a byte's high half comes first.
Tensor MatMulBnb4(const Node& node) {
  const Size count = Size(node.Int("K")) * node.Int("N");
  const int64_t block_size = node.Int("block_size");
  const Tensor& codes = node.Input(1);
  const Tensor& scales = node.Input(2);
  node.Require(codes.shape() == Shape{CeilDiv(count, 2)}, "B needs {} bytes", CeilDiv(count, 2));
  node.Require(scales.shape() == Shape{CeilDiv(count, block_size)}, "absmax needs {} elements",
               CeilDiv(count, block_size));
  const Tensor levels =
      Constant(HostTensor::FromFloats(DType::kFloat32, {16}, kLevels.at(node.Int("quant_type"))));
  return WeightGemm(node, node.Input(0), node.Int("K"), node.Int("N"),
                    [&](const Expr& k, const Expr& column) {
                      const Expr position = column * node.Int("K") + k;
                      const Expr byte = Cast(codes[{position / 2}], DType::kUInt32);
                      const Expr shift = Cast(4 - position % 2 * 4, DType::kUInt32);
                      const Expr code = (byte >> shift) & 15;
                      return levels[{ToIndex(code, 16)}] * Widen(scales[{position / block_size}]);
                    });
}

/// Input 1 has a row of weights for each column, and input 2 a scale for each block of a row.
Tensor ScaledRowsGemm(const Node& node, const Tensor& a, int per_element,
                      const IndexFunction& weight) {
  const Tensor& rows = node.Input(1);
  node.Require(rows.Rank() == 2, "B must be a matrix");
  const Size depth = rows.Dim(1) * per_element;
  const int64_t block_size = node.Int("block_size");
  const Tensor scales = Shaped(node, 2, {rows.Dim(0), CeilDiv(depth, block_size)});
  const DType scale_type = IsFloat(scales.dtype()) ? scales.dtype() : DType::kFloat8E4M3FN;
  return WeightGemm(node, a, depth, rows.Dim(0), [&](const Expr& k, const Expr& column) {
    return weight({column, k}) * Decoded(scales[{column, k / block_size}], scale_type);
  });
}

Tensor MatMulFp4(const Node& node) {
  const auto weight = [&](const Index& at) {
    return Decoded(Cast(CodeAt(node.Input(1), at, 4), DType::kUInt8), DType::kFloat4E2M1) *
           node.ScalarInput(3);
  };
  return Biased(node, ScaledRowsGemm(node, node.Input(0), 2, weight), 5);
}

Tensor MatMulFp8(const Node& node) {
  constexpr DType kFloat8 = DType::kFloat8E4M3FN;
  Tensor a = node.Input(0);
  if (node.HasInput(3)) {
    a = Elementwise(a, [&, scale = node.ScalarInput(3)](const Expr& x) {
      return Narrow(Decoded(Encoded(Cast(x, DType::kFloat32) / scale, kFloat8), kFloat8) * scale,
                    x.dtype());
    });
  }
  return Biased(
      node,
      ScaledRowsGemm(node, a, 1,
                     [&](const Index& at) { return Decoded(node.Input(1)[at], kFloat8); }),
      4);
}

/// As in ONNX Runtime, an index that is out of range gives zeros.
Tensor GatherBlockQuantized(const Node& node) {
  const Tensor& indices = node.Input(1);
  const DType dtype = node.InputType(0);
  const int64_t bits = node.Int("bits");
  const int per_element = dtype == DType::kUInt8 ? static_cast<int>(8 / bits) : 1;
  Shape table = node.Input(0).shape();
  const int gathered = node.Axis("gather_axis", table.Rank());
  const int quantized = node.Axis("quantize_axis", table.Rank());
  table.back() = table.back() * per_element;
  const Size block_size =
      node.Int("block_size") > 0 ? node.Int("block_size") : Max(table[quantized], 1);
  const Shape blocks = table.With(quantized, CeilDiv(table[quantized], block_size));
  const Tensor scales = Broadcasting(node, 2, blocks);
  const Tensor zeros =
      Shaped(node, 3, blocks.With(blocks.Rank() - 1, CeilDiv(blocks.back(), per_element)));
  const auto value = [&](const Tensor& codes, const Index& at) {
    return dtype == DType::kUInt8 ? CodeAt(codes, at, bits)
                                  : Cast(Decoded(codes[at], dtype), DType::kFloat32);
  };
  const Size& rows = table[gathered];
  const Shape shape = table.Spliced(gathered, 1, indices.shape());
  if (rows == 0) return Zeros(scales.dtype(), shape);
  return Map(shape, [&](const Index& at) {
    const Expr given = Cast(indices[at.Slice(gathered, gathered + indices.Rank())], DType::kInt64);
    const Index source = at.Spliced(gathered, indices.Rank(),
                                    {ToIndex(Select(given < 0, given + rows, given), rows)});
    const Index block = source.With(quantized, source[quantized] / block_size);
    const Expr zero = zeros.IsNull()
                          ? Literal(DType::kFloat32, dtype == DType::kUInt8 ? 1 << (bits - 1) : 0)
                          : value(zeros, block);
    const Expr y = (value(node.Input(0), source) - zero) * Widen(Broadcast(scales, block));
    return Narrow(Select(given >= -rows && given < rows, y, 0), scales.dtype());
  });
}

}  // namespace
}  // namespace contrib

Family ContribPackedProductOperators() {
  using namespace contrib;
  return {
      {"com.microsoft:GatherBlockQuantized", GatherBlockQuantized},
      {"com.microsoft:MatMulBlockQuantizedFp4Weight", MatMulFp4},
      {"com.microsoft:MatMulBlockQuantizedFp8Weight", MatMulFp8},
      {"com.microsoft:MatMulBnb4", MatMulBnb4},
      {"com.microsoft:MatMulNBits", MatMulNBits},
  };
}

}  // namespace radeonml::ops
