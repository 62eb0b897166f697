#include <algorithm>
#include <initializer_list>
#include <string>
#include <vector>

#include "import/fault.h"
#include "import/ml/check.h"
#include "import/text.h"

namespace radeonml::import::ml {
namespace {

/// It may be absent, or have one entry for all.
void RequireBroadcast(const NodeView& node, std::string_view attribute, int64_t length) {
  if (Length(node, attribute) > 1) RequireLength(node, attribute, length);
}

void RequirePresent(const NodeView& node, std::string_view attribute) {
  if (Length(node, attribute) == 0) {
    Reject(codes::kMissingAttribute.OfAttribute(attribute), "attribute {} is missing or empty",
           Quote(attribute));
  }
}

/// A matrix of `rows`, with a column for each feature of the input.
void RequireMatrix(const NodeView& node, std::string_view attribute, int64_t rows) {
  RequirePresent(node, attribute);
  const int64_t length = Length(node, attribute);
  if (length % rows != 0) {
    Reject(codes::kAttributeValue.OfAttribute(attribute),
           "attribute {} has {}, which do not make {}", Quote(attribute), Counted(length, "value"),
           Counted(rows, "row"));
  }
  if (const auto features = node.Size(0, -1); features && *features != length / rows) {
    Reject(codes::kShapeMismatch.OfAttribute(attribute),
           "the input has {}, but attribute {} is for {}", Counted(*features, "feature"),
           Quote(attribute), length / rows);
  }
}

void RequirePerFeature(const NodeView& node, std::string_view attribute) {
  if (const auto features = node.Size(0, -1)) RequireBroadcast(node, attribute, *features);
}

void RequireClasses(const NodeView& node, int64_t least) {
  const int64_t count = ClassCount(node);
  const int64_t strings = Length(node, "classlabels_strings");
  if (strings != 0 && strings != count) {
    Reject(codes::kAttributeValue, "has class labels of two types");
  }
  if (count < least) {
    Reject(codes::kMissingAttribute, "has {}, but needs at least {}", Counted(count, "class label"),
           least);
  }
}

void CheckLinearClassifier(const NodeView& node) {
  const int64_t classes = ClassCount(node);
  const int64_t intercepts = Length(node, "intercepts");
  RequireClasses(node, 0);
  RequirePresent(node, "coefficients");
  // One score is enough to tell two classes apart.
  if (intercepts > (classes <= 2 ? 1 : 0)) RequireLength(node, "intercepts", classes);
  if (intercepts > 0) RequireMatrix(node, "coefficients", intercepts);
}

void CheckLinearRegressor(const NodeView& node) {
  RequireMatrix(node, "coefficients", node.Int("targets", 1));
  RequireBroadcast(node, "intercepts", node.Int("targets", 1));
}

/// Without support vectors, a machine is a linear model of `outputs` rows.
void CheckMachine(const NodeView& node, int64_t vectors, int64_t outputs) {
  RequirePresent(node, "rho");
  if (Length(node, "kernel_params") > 0) RequireLength(node, "kernel_params", 3);
  if (vectors == 0) {
    RequireMatrix(node, "coefficients", outputs);
  } else {
    RequireMatrix(node, "support_vectors", vectors);
    RequireLength(node, "coefficients", CheckedMul(vectors, std::max<int64_t>(outputs - 1, 1)));
  }
}

void CheckSvmClassifier(const NodeView& node) {
  int64_t vectors = 0;
  if (const auto* counts = node.Find<Dims>("vectors_per_class")) {
    for (const int64_t count : *counts) vectors += count;
  }
  RequireClasses(node, vectors > 0 ? 2 : 1);
  const int64_t classes = ClassCount(node);
  CheckMachine(node, vectors, classes);
  if (vectors == 0) return;
  const int64_t pairs = classes * (classes - 1) / 2;
  RequireLength(node, "vectors_per_class", classes);
  RequireLength(node, "rho", pairs);
  if (Length(node, "prob_a") > 0) RequireLength(node, "prob_a", pairs);
  RequireLength(node, "prob_b", Length(node, "prob_a"));
}

/// A tree ensemble, whose lists have already been checked and made into tables.
void CheckForest(const NodeView& node) {
  const int64_t needed = node.Int("feature_count", 0);
  if (const auto features = node.Size(0, -1); features && *features < needed) {
    Reject(codes::kShapeMismatch, "the input has {}, but a tree reads feature {}",
           Counted(*features, "feature"), needed - 1);
  }
  for (const char* name : {"base_values", "base_values_as_tensor"}) {
    RequireBroadcast(node, name, Length(node, "first_voters"));
  }
}

void CheckImputer(const NodeView& node) {
  const DType dtype = node.TypeOf(0).dtype;
  if (dtype == DType::kUndefined) return;
  const char* name = IsFloat(dtype) ? "imputed_value_floats" : "imputed_value_int64s";
  RequirePresent(node, name);
  RequirePerFeature(node, name);
}

/// The keys are in the attribute that goes with the input's type.
void CheckKeys(const NodeView& node, std::string_view strings, std::string_view integers) {
  const DType dtype = node.TypeOf(0).dtype;
  if (dtype != DType::kUndefined)
    RequirePresent(node, dtype == DType::kString ? strings : integers);
}

void CheckLabelEncoder(const NodeView& node) {
  const auto total = [&](const std::string& role) {
    int64_t sum = 0;
    for (const char* type : {"_floats", "_int64s", "_strings", "_tensor"}) {
      sum += Length(node, role + type);
    }
    return sum;
  };
  if (total("keys") != total("values")) {
    Reject(codes::kAttributeValue, "has {}, but {}", Counted(total("keys"), "key"),
           Counted(total("values"), "value"));
  }
}

void CheckZipMap(const NodeView& node) {
  RequireClasses(node, 1);
  if (const auto columns = node.Size(0, -1); columns && *columns != ClassCount(node)) {
    Reject(codes::kShapeMismatch, "the input has {}, but there are {}", Counted(*columns, "column"),
           Counted(ClassCount(node), "class label"));
  }
}

}  // namespace

int64_t Length(const NodeView& node, std::string_view attribute) {
  if (const auto* tensor = node.Find<HostTensor>(attribute)) return tensor->count();
  if (const auto* ints = node.Find<Dims>(attribute)) return std::ssize(*ints);
  if (const auto* floats = node.Find<std::vector<float>>(attribute)) return std::ssize(*floats);
  const auto* strings = node.Find<std::vector<std::string>>(attribute);
  return strings ? std::ssize(*strings) : 0;
}

void RequireLength(const NodeView& node, std::string_view attribute, int64_t length) {
  if (Length(node, attribute) != length) {
    Reject(codes::kAttributeValue.OfAttribute(attribute), "attribute {} has {}, but needs {}",
           Quote(attribute), Counted(Length(node, attribute), "value"), length);
  }
}

int64_t ClassCount(const NodeView& node) {
  return Length(node, "classlabels_strings") + Length(node, "classlabels_ints") +
         Length(node, "classlabels_int64s");
}

void CheckConditions(const NodeView& node) {
  const std::string& op = node.node().op;
  if (op.starts_with("TreeEnsemble")) CheckForest(node);
  if (op == "TreeEnsembleClassifier") RequireClasses(node, 1);
  if (op == "LinearClassifier") CheckLinearClassifier(node);
  if (op == "LinearRegressor") CheckLinearRegressor(node);
  if (op == "SVMClassifier") CheckSvmClassifier(node);
  if (op == "SVMRegressor") CheckMachine(node, node.Int("n_supports", 0), 1);
  if (op == "Imputer") CheckImputer(node);
  if (op == "Scaler") {
    RequirePerFeature(node, "offset");
    RequirePerFeature(node, "scale");
  }
  if (op == "FeatureVectorizer" && Length(node, "inputdimensions") > 0) {
    RequireLength(node, "inputdimensions", static_cast<int64_t>(node.input_count()));
  }
  if (op == "LabelEncoder") CheckLabelEncoder(node);
  if (op == "OneHotEncoder") CheckKeys(node, "cats_strings", "cats_int64s");
  if (op == "DictVectorizer") CheckKeys(node, "string_vocabulary", "int64_vocabulary");
  if (op == "ZipMap") CheckZipMap(node);
}

}  // namespace radeonml::import::ml
