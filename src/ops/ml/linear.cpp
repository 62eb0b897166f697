// Linear models.

#include <cstdint>
#include <string>
#include <vector>

#include "ops/ml/lists.h"
#include "ops/ml/scores.h"
#include "ops/registry.h"

namespace radeonml::ops {
namespace {

using namespace ml;

Tensor Scores(const Node& node, const Tensor& x, int64_t count) {
  return Shifted(Projected(x, PerFeature(node, "coefficients", x, count)),
                 PerColumn(node, {"intercepts"}, count, 0));
}

Tensor LinearRegressor(const Node& node) {
  return Transformed(Scores(node, Samples(node), node.Int("targets")), PostTransform(node));
}

/// For a classifier that does not name two classes.
Tensor ZeroAndOne(const Node& node) {
  if (ClassLabels(node).dtype() == DType::kInt64) return Constant(Counting(DType::kInt64, 2));
  return Constant(node.strings().Numbered({{2}, std::vector<std::string>{"0", "1"}}));
}

std::vector<Tensor> LinearClassifier(const Node& node) {
  const Tensor x = Samples(node);
  const Tensor labels = ClassLabels(node);
  const Transform transform = PostTransform(node);
  const int64_t classes = labels.Dim(0).value();
  const bool has_one_row = std::ssize(node.Get<std::vector<float>>("coefficients")) == x.Dim(1);
  const Tensor scores = Scores(node, x, classes <= 2 && has_one_row ? 1 : classes);
  if (scores.Dim(1) > 1) return {TopLabels(labels, scores), Transformed(scores, transform)};
  if (classes < 2)
    return {LabelsAbove(ZeroAndOne(node), scores, 0, 0), Transformed(scores, transform)};
  return {LabelsAbove(labels, scores, 0, 0), BothClasses(scores, Sense::kProbability, transform)};
}

}  // namespace

Family LinearOperators() {
  return {{"ai.onnx.ml:LinearClassifier", LinearClassifier},
          {"ai.onnx.ml:LinearRegressor", LinearRegressor}};
}

}  // namespace radeonml::ops
