#pragma once

#include <concepts>
#include <functional>
#include <initializer_list>
#include <string_view>
#include <utility>
#include <vector>

#include "ops/node.h"

namespace radeonml::ops {

/// The lowering of one operator, for every version and every type. It is made from a function of a
/// `Node` that returns a tensor, or a vector with one for each output.
class Operator {
 public:
  template <std::invocable<const Node&> Function>
  Operator(Function function)
      : lower_([function = std::move(function)](const Node& node) {
          return std::vector<Tensor>{function(node)};
        }) {}

  std::vector<Tensor> operator()(const Node& node) const { return lower_(node); }

 private:
  std::function<std::vector<Tensor>(const Node&)> lower_;
};

/// Operators of the domain ai.onnx, by name.
using Family = std::vector<std::pair<std::string_view, Operator>>;

Family ActivationOperators();
Family ArithmeticOperators();
Family CastOperators();
Family ConvolutionOperators();
Family EinsumOperators();
Family GatherOperators();
Family GeneratorOperators();
Family LayoutOperators();
Family NormalizationOperators();
Family PoolingOperators();
Family ProductOperators();
Family QuantizationOperators();
Family ReductionOperators();
Family RegionOperators();
Family ResizeOperators();
Family SamplingOperators();
Family ScatterOperators();
Family SelectionOperators();
Family ShapeOperators();
Family SlicingOperators();

/// Null for an operator without a lowering of its own.
const Operator* FindOperator(std::string_view domain, std::string_view op);

}  // namespace radeonml::ops
