// What the converters of scikit-learn and of PyTorch write where ONNX has, or had, no operator.

#include <array>
#include <span>
#include <string>

#include "ops/bits.h"
#include "ops/common.h"
#include "ops/contrib/compose.h"
#include "ops/maths.h"
#include "ops/registry.h"
#include "ops/strings.h"

namespace radeonml::ops {
namespace contrib {
namespace {

Tensor CDist(const Node& node) {
  const Tensor& a = node.Input(0);
  const Tensor& b = node.Input(1);
  node.Require(a.Rank() == 2 && b.Rank() == 2 && a.Dim(1) == b.Dim(1),
               "A and B must be matrices of one width");
  return Map({a.Dim(0), b.Dim(0)}, [&](const Index& at) {
    const Expr squares = Reduce(Op::kAdd, {a.Dim(1)}, [&](const Index& k) {
      return Square(Widen(a[{at[0], k[0]}]) - Widen(b[{at[1], k[0]}]));
    });
    return Narrow(node.String("metric") == "euclidean" ? Sqrt(squares) : squares, a.dtype());
  });
}

Tensor UnfoldTensor(const Node& node) {
  const Tensor& x = node.Input(0);
  const int axis = node.Axis("dim", x.Rank());
  const int64_t size = node.Int("size");
  const int64_t step = node.Int("step");
  node.Require(x.Dim(axis) >= size, "a window of {} does not fit an axis of {}", size, x.Dim(axis));
  return Map(x.shape().With(axis, (x.Dim(axis) - size) / step + 1).Joined({size}),
             [&](const Index& at) {
               return x[at.Without(x.Rank()).With(axis, at[axis] * step + at.back())];
             });
}

/// MurmurHash3_x86_32 of `length` bytes, which are in `words`. Zeros fill up the last.
Expr Murmur(const Node& node, std::span<const Expr> words, size_t length) {
  const auto rotated = [](const Expr& x, int bits) { return (x << bits) | (x >> (32 - bits)); };
  Expr hash = Literal(DType::kUInt32, static_cast<uint32_t>(node.Int("seed")));
  for (size_t i = 0; i < words.size(); ++i) {
    hash = hash ^ (rotated(words[i] * 0xCC9E2D51U, 15) * 0x1B873593U);
    if (i < length / 4) hash = rotated(hash, 13) * 5 + 0xE6546B64U;
  }
  hash = hash ^ static_cast<uint32_t>(length);
  hash = (hash ^ (hash >> 16)) * 0x85EBCA6BU;
  hash = (hash ^ (hash >> 13)) * 0xC2B2AE35U;
  return Cast(hash ^ (hash >> 16), node.OutputType(0).dtype);
}

Tensor MurmurHash3(const Node& node) {
  const Tensor& x = node.Input(0);
  if (node.InputType(0) == DType::kString) {
    return Evaluated(node, x, node.OutputType(0).dtype, [&](std::string string) {
      const size_t length = string.size();
      string.resize(RoundUp(length, 4));
      const std::span bytes = std::as_bytes(std::span(string));
      return Murmur(node, Literals({DType::kUInt32, {std::ssize(bytes) / 4}, bytes, nullptr}),
                    length)
          .Value();
    });
  }
  return Elementwise(x, [&](const Expr& number) {
    if (BitWidth(x.dtype()) == 32)
      return Murmur(node, std::array{Bitcast(number, DType::kUInt32)}, 4);
    const Expr bits = Bitcast(number, DType::kUInt64);
    return Murmur(node, std::array{Cast(bits, DType::kUInt32), Cast(bits >> 32, DType::kUInt32)},
                  8);
  });
}

}  // namespace
}  // namespace contrib

Family ContribUtilityOperators() {
  using namespace contrib;
  return {
      {"com.microsoft:CDist", CDist},
      {"com.microsoft:GridSample", AsStandard("GridSample")},
      {"com.microsoft:MurmurHash3", MurmurHash3},
      {"com.microsoft:Trilu", AsStandard("Trilu")},
      {"com.microsoft:UnfoldTensor", UnfoldTensor},
  };
}

}  // namespace radeonml::ops
