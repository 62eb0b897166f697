#include "ops/complex.h"

#include <vector>

#include "ops/bits.h"
#include "ops/common.h"

namespace radeonml::ops {

Expr RealPart(const Expr& carried) {
  return Bitcast(Cast(carried, DType::kUInt32), DType::kFloat32);
}

Expr ImaginaryPart(const Expr& carried) { return RealPart(carried >> 32); }

Expr Complex(const Expr& real, const Expr& imaginary) {
  const auto bits = [](const Expr& x) { return Cast(Bitcast(x, DType::kUInt32), DType::kUInt64); };
  return bits(real) | (bits(imaginary) << 32);
}

Tensor ByParts(const Node& node, const std::function<Tensor(const Node&)>& lower) {
  if (node.InputType(0) != DType::kComplex64) return lower(node);
  const auto lower_part = [&](Expr (*part)(const Expr&)) {
    std::vector<Tensor> inputs = node.Inputs();
    for (int i = 0; i < node.InputCount(); ++i) {
      if (node.HasInput(i) && node.InputType(i) == DType::kComplex64) {
        inputs[i] = Elementwise(inputs[i], part);
      }
    }
    return lower(node.WithInputs(inputs));
  };
  const Tensor real = lower_part(RealPart);
  const Tensor imaginary = lower_part(ImaginaryPart);
  return Map(real.shape(), [&](const Index& at) { return Complex(real[at], imaginary[at]); });
}

}  // namespace radeonml::ops
