// Operators that prepare numeric features.

#include <cmath>
#include <string_view>
#include <vector>

#include "ops/algorithms/reduce.h"
#include "ops/common.h"
#include "ops/indices.h"
#include "ops/maths.h"
#include "ops/ml/lists.h"
#include "ops/registry.h"

namespace radeonml::ops {
namespace {

using namespace ml;

/// Features lie along the last axis.
Size FeatureCount(const Node& node) {
  return node.Input(0).Dim(node.Axis(-1, node.Input(0).Rank()));
}

Tensor Scaler(const Node& node) {
  const Tensor& x = node.Input(0);
  const Tensor offset = PerColumn(node, {"offset"}, FeatureCount(node), 0);
  const Tensor scale = PerColumn(node, {"scale"}, FeatureCount(node), 1);
  const DType real = IsFloat(x.dtype()) ? x.dtype() : DType::kFloat32;
  return Map(x.shape(), [&](const Index& at) {
    const Expr centred = Cast(x[at], real) - Cast(Broadcast(offset, at), real);
    return Cast(centred * Cast(Broadcast(scale, at), real), DType::kFloat32);
  });
}

Tensor Normalizer(const Node& node) {
  const Tensor x = Narrowed(node.Input(0), DType::kFloat32);
  const std::vector<int> axes = {node.Axis(-1, x.Rank())};
  const std::string_view name = node.String("norm");
  const Tensor norm =
      name == "MAX" ? Reduced(Op::kMax, x, axes) : Norm(x, axes, name == "L1" ? 1 : 2);
  return Map(x.shape(),
             [&](const Index& at) { return x[at] / Select(norm[at] == 0, 1, norm[at]); });
}

Tensor Imputer(const Node& node) {
  const Tensor& x = node.Input(0);
  const bool is_float = IsFloat(x.dtype());
  const Tensor imputed = PerColumn(
      node, {is_float ? "imputed_value_floats" : "imputed_value_int64s"}, FeatureCount(node), 0);
  const auto is_missing = [&](const Expr& value) {
    if (!is_float) return Cast(value, DType::kInt64) == node.Int("replaced_value_int64");
    const float replaced = node.Float("replaced_value_float");
    return std::isnan(replaced) ? IsNan(value) : value == replaced;
  };
  return Map(x.shape(), [&](const Index& at) {
    return Select(is_missing(x[at]), Cast(Broadcast(imputed, at), x.dtype()), x[at]);
  });
}

Tensor Binarizer(const Node& node) {
  const Tensor& x = node.Input(0);
  const float threshold = node.Float("threshold");
  const float bound = IsFloat(x.dtype()) ? threshold : std::floor(threshold);
  return Elementwise(x, [&](const Expr& value) { return Cast(value > bound, x.dtype()); });
}

/// A vector is one sample, and so gives a matrix.
Tensor ArrayFeatureExtractor(const Node& node) {
  const Tensor& x = node.Input(0);
  const int axis = node.Axis(-1, x.Rank());
  const Tensor columns = Reshaped(node.Input(1), {node.Input(1).shape().Count()});
  const Shape shape = (axis == 0 ? Shape{1} : x.shape().Slice(0, axis)).Joined(columns.shape());
  RequireTargets(node, shape, {x.Dim(axis)});
  return Map(shape, [&](const Index& at) {
    const Expr column = node.CheckedPosition(columns[{at.back()}], x.Dim(axis));
    return x[at.Slice(0, axis).Joined({column})];
  });
}

/// Each input is cut to the width that is stated for it, or filled up with zeros.
Tensor FeatureVectorizer(const Node& node) {
  const Dims widths = node.Ints("inputdimensions");
  std::vector<Tensor> parts;
  for (const Tensor& input : node.Inputs()) {
    const Shape shape = input.Rank() < 2 ? input.shape().Inserted(0, 1) : input.shape();
    const Tensor x = Reshaped(input, {shape[0], shape.From(1).Count()});
    const Size width = widths.empty() ? x.Dim(1) : widths[parts.size()];
    parts.push_back(Map({x.Dim(0), width}, [&](const Index& at) {
      return If(at[1] < x.Dim(1), Cast(x[at], DType::kFloat32), 0);
    }));
  }
  return node.Apply("Concat", parts, {{"axis", int64_t{1}}}).front();
}

}  // namespace

Family FeatureOperators() {
  return {{"ai.onnx.ml:ArrayFeatureExtractor", ArrayFeatureExtractor},
          {"ai.onnx.ml:Binarizer", Binarizer},
          {"ai.onnx.ml:FeatureVectorizer", FeatureVectorizer},
          {"ai.onnx.ml:Imputer", Imputer},
          {"ai.onnx.ml:Normalizer", Normalizer},
          {"ai.onnx.ml:Scaler", Scaler}};
}

}  // namespace radeonml::ops
