#include "ops/registry.h"

#include <unordered_map>

namespace radeonml::ops {

const Operator* FindOperator(std::string_view domain, std::string_view op) {
  static const auto kOperators = [] {
    std::unordered_map<std::string_view, Operator> all;
    for (const Family& family :
         {ActivationOperators(),  ArithmeticOperators(), CastOperators(),
          ConvolutionOperators(), EinsumOperators(),     GatherOperators(),
          GeneratorOperators(),   LayoutOperators(),     NormalizationOperators(),
          PoolingOperators(),     ProductOperators(),    QuantizationOperators(),
          ReductionOperators(),   RegionOperators(),     ResizeOperators(),
          SamplingOperators(),    ScatterOperators(),    SelectionOperators(),
          ShapeOperators(),       SlicingOperators()}) {
      all.insert(family.begin(), family.end());
    }
    return all;
  }();
  const auto found = kOperators.find(op);
  return domain.empty() && found != kOperators.end() ? &found->second : nullptr;
}

}  // namespace radeonml::ops
