#include <algorithm>
#include <numeric>
#include <string>
#include <vector>

#include "import/conditions.h"
#include "import/ml/check.h"

namespace radeonml::import::ml {
namespace {

/// A vector is one row.
Dim Rows(const NodeView& node) {
  if (!node.Rank(0)) return {};
  return node.Rank(0) > 1 ? node.Shape(0)->front() : Dim{.size = 1};
}

int64_t ScoreCount(const NodeView& node) {
  const std::string& op = node.node().op;
  if (op.starts_with("TreeEnsemble")) return Length(node, "first_voters");
  if (op == "LinearRegressor") return node.Int("targets", 1);
  const int64_t classes = ClassCount(node);
  const auto* counts = node.Find<Dims>("vectors_per_class");
  const bool scores_pairs = counts && std::reduce(counts->begin(), counts->end()) > 0 &&
                            classes > 2 && Length(node, "prob_a") == 0;
  return scores_pairs ? Length(node, "rho") : std::max<int64_t>(classes, 1);
}

Dim JoinedWidth(const NodeView& node) {
  const auto* widths = node.Find<Dims>("inputdimensions");
  if (!widths || widths->empty()) return {};
  return {.size = std::reduce(widths->begin(), widths->end())};
}

}  // namespace

void InferShapes(const NodeView& node, std::span<Type> outputs) {
  const std::string& op = node.node().op;
  const Dim one{.size = 1};
  auto& shape = outputs.back().shape;
  if (IsOneOf(op, "Imputer LabelEncoder Normalizer Scaler")) shape = node.TypeOf(0).shape;
  if (op.ends_with("Classifier")) outputs.front().shape = {Rows(node)};
  if (op.ends_with("Classifier") || op.ends_with("Regressor")) {
    shape = {Rows(node), Dim{.size = ScoreCount(node)}};
  }
  if (op == "FeatureVectorizer") shape = {Rows(node), JoinedWidth(node)};
  if (op == "CastMap" || op == "DictVectorizer") shape = {one, Dim{}};
}

}  // namespace radeonml::import::ml
