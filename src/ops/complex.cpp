#include "ops/complex.h"

#include <vector>

#include "ops/bits.h"
#include "ops/common.h"

namespace radeonml::ops {

Tensor PartsOf(const Node& node, int input) {
  const Tensor& x = node.Input(input);
  if (node.InputType(input) == DType::kComplex128) {
    return Elementwise(node.complexes().Bits(x),
                       [](const Expr& bits) { return Bitcast(bits, DType::kFloat64); });
  }
  return Map(x.shape().Joined({2}), [&](const Index& at) {
    const Expr bits = x[at.Slice(0, x.Rank())] >> (at.back() * 32);
    return Bitcast(Cast(bits, DType::kUInt32), DType::kFloat32);
  });
}

Tensor FromParts(const Node& node, const Tensor& real, const Tensor& imaginary) {
  if (real.dtype() == DType::kFloat64) {
    return node.complexes().Numbered(Map(real.shape().Joined({2}), [&](const Index& at) {
      const Index whole = at.Slice(0, real.Rank());
      return Bitcast(Select(at.back() == 0, real[whole], imaginary[whole]), DType::kUInt64);
    }));
  }
  const auto bits = [](const Expr& x) { return Cast(Bitcast(x, DType::kUInt32), DType::kUInt64); };
  return Map(real.shape(),
             [&](const Index& at) { return bits(real[at]) | (bits(imaginary[at]) << 32); });
}

Tensor ByParts(const Node& node, const std::function<Tensor(const Node&)>& lower) {
  if (!IsComplex(node.InputType(0))) return lower(node);
  const auto lower_part = [&](int part) {
    std::vector<Tensor> inputs = node.Inputs();
    for (int i = 0; i < node.InputCount(); ++i) {
      if (!node.HasInput(i) || !IsComplex(node.InputType(i))) continue;
      const Tensor parts = PartsOf(node, i);
      inputs[i] = Map(inputs[i].shape(),
                      [&](const Index& at) { return parts[at.Joined({IndexLiteral(part)})]; });
    }
    return lower(node.WithInputs(inputs));
  };
  const Tensor real = lower_part(0);
  return FromParts(node, real, lower_part(1));
}

}  // namespace radeonml::ops
