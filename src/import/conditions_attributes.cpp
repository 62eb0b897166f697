// Conditions on the values of attributes alone.
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <limits>

#include "import/conditions.h"
#include "import/fault.h"
#include "import/text.h"

namespace radeonml::import {
namespace {

struct Choice {
  std::string_view ops;
  std::string_view attribute;
  std::string_view values;
};

constexpr auto kChoices = std::to_array<Choice>({
    {"AveragePool Conv ConvInteger ConvTranspose LpPool MaxPool QLinearConv", "auto_pad",
     "NOTSET SAME_UPPER SAME_LOWER VALID"},
    {"BitShift", "direction", "LEFT RIGHT"},
    {"Cast CastLike", "round_mode", "up down nearest"},
    {"CastMap", "cast_to", "TO_FLOAT TO_STRING TO_INT64"},
    {"CastMap", "map_form", "DENSE SPARSE"},
    {"DepthToSpace", "mode", "DCR CRD"},
    {"GRU LSTM RNN", "direction", "forward reverse bidirectional"},
    {"Gelu", "approximate", "none tanh"},
    {"GridSample", "mode", "linear nearest cubic bilinear bicubic"},
    {"GridSample", "padding_mode", "zeros border reflection"},
    {"LinearClassifier LinearRegressor SVMClassifier SVMRegressor TreeEnsembleClassifier "
     "TreeEnsembleRegressor",
     "post_transform", "NONE SOFTMAX LOGISTIC SOFTMAX_ZERO PROBIT"},
    {"NegativeLogLikelihoodLoss SoftmaxCrossEntropyLoss", "reduction", "none sum mean"},
    {"Normalizer", "norm", "MAX L1 L2"},
    {"Pad", "mode", "constant reflect edge wrap"},
    {"Resize", "coordinate_transformation_mode",
     "half_pixel half_pixel_symmetric pytorch_half_pixel align_corners asymmetric "
     "tf_half_pixel_for_nn tf_crop_and_resize"},
    {"Resize", "keep_aspect_ratio_policy", "stretch not_larger not_smaller"},
    {"Resize", "mode", "nearest linear cubic"},
    {"Resize", "nearest_mode", "round_prefer_floor round_prefer_ceil floor ceil"},
    {"RoiAlign", "coordinate_transformation_mode", "half_pixel output_half_pixel"},
    {"RoiAlign", "mode", "avg max"},
    {"SVMClassifier SVMRegressor", "kernel_type", "LINEAR POLY RBF SIGMOID"},
    {"ScatterElements ScatterND", "reduction", "none add mul max min"},
    {"StringNormalizer", "case_change_action", "NONE LOWER UPPER"},
    {"TensorScatter", "mode", "linear circular"},
    {"TfIdfVectorizer", "mode", "TF IDF TFIDF"},
    {"TreeEnsembleRegressor", "aggregate_function", "AVERAGE SUM MIN MAX"},
    {"Upsample", "mode", "nearest linear bilinear"},
});

/// An integer attribute, or each entry of a list.
struct Bounds {
  std::string_view ops;
  std::string_view attributes;
  int64_t least;
  /// The default keeps the product of two within 63 bits.
  int64_t most = std::numeric_limits<int32_t>::max();
};

constexpr std::string_view kWindowed =
    "AveragePool Col2Im Conv ConvInteger ConvTranspose DeformConv LpPool MaxPool MaxUnpool "
    "QLinearConv";

constexpr auto kBounds = std::to_array<Bounds>({
    {kWindowed, "dilations group kernel_shape offset_group strides", 1},
    {kWindowed, "output_padding output_shape pads", 0},
    {"Attention LinearAttention", "kv_num_heads q_num_heads", 1},
    {"CastMap", "max_map", 0},
    {"DepthToSpace SpaceToDepth", "blocksize", 1},
    {"DequantizeLinear QuantizeLinear", "block_size", 0},
    {"FeatureVectorizer", "inputdimensions", 0},
    {"GRU LSTM RNN", "hidden_size", 1},
    {"GRU LSTM RNN", "layout", 0, 1},
    {"GatherND", "batch_dims", 0, kMaxRank},
    {"GlobalLpPool LpPool", "p", 1},
    {"GroupNormalization", "num_groups", 1},
    {"LRN", "size", 1},
    {"LinearRegressor", "targets", 1},
    {"LpNormalization", "p", 1, 2},
    {"MaxRoiPool", "pooled_shape", 1},
    {"Mod", "fmod", 0, 1},
    {"Multinomial", "sample_size", 0},
    {"NonMaxSuppression", "center_point_box", 0, 1},
    {"RandomNormal RandomUniform", "shape", 0, std::numeric_limits<int64_t>::max()},
    {"TfIdfVectorizer", "max_gram_length min_gram_length", 1},
    {"TfIdfVectorizer", "max_skip_count ngram_counts ngram_indexes", 0},
    {"ReverseSequence", "batch_axis time_axis", 0, 1},
    {"RoiAlign", "output_height output_width", 1},
    {"RotaryEmbedding", "num_heads rotary_embedding_dim", 0},
    {"SVMClassifier SVMRegressor", "n_supports vectors_per_class", 0},
    {"Scan", "num_scan_inputs", 1},
    {"Split", "num_outputs", 1},
    {"Split", "split", 0, std::numeric_limits<int64_t>::max()},
    {"TreeEnsemble", "aggregate_function", 0, 3},
    {"TreeEnsemble", "post_transform", 0, 4},
    {"Unique", "sorted", 0, 1},
});

void CheckChoice(const std::string& op, const std::string& name, const std::string& value) {
  for (const Choice& choice : kChoices) {
    if (choice.attribute != name || !IsOneOf(op, choice.ops) || IsOneOf(value, choice.values)) {
      continue;
    }
    throw Fault(codes::kAttributeValue.OfAttribute(name),
                fmt::format("attribute {} cannot be {}", Quote(name), Quote(value)),
                {fmt::format("it may be one of: {}", choice.values)});
  }
}

void CheckBounds(const std::string& op, const std::string& name, std::span<const int64_t> values) {
  for (const Bounds& bounds : kBounds) {
    if (!IsOneOf(name, bounds.attributes) || !IsOneOf(op, bounds.ops)) continue;
    for (const int64_t value : values) {
      if (value >= bounds.least && value <= bounds.most) continue;
      const bool low = value < bounds.least;
      Reject(codes::kAttributeValue.OfAttribute(name),
             "attribute {} holds {}, but must be at {} {}", Quote(name), value,
             low ? "least" : "most", low ? bounds.least : bounds.most);
    }
  }
}

void CheckElementType(const std::string& name, int64_t value) {
  if (!IsOneOf(name, "dtype to") || DTypeFromOnnx(value)) return;
  Reject(codes::kAttributeValue.OfAttribute(name),
         "attribute {} holds {}, which is no element type", Quote(name), value);
}

}  // namespace

std::vector<Fault> AttributeValueFaults(const NodeView& node) {
  const std::string& op = node.node().op;
  std::vector<Fault> faults;
  for (const auto& [name, attribute] : node.node().attributes) {
    try {
      if (const auto* text = std::get_if<std::string>(&attribute)) CheckChoice(op, name, *text);
      if (const auto* numbers = std::get_if<Dims>(&attribute)) CheckBounds(op, name, *numbers);
      if (const auto* number = std::get_if<int64_t>(&attribute)) {
        CheckBounds(op, name, {number, 1});
        CheckElementType(name, *number);
      }
    } catch (const Fault& fault) {
      faults.push_back(fault);
    }
  }
  return faults;
}

}  // namespace radeonml::import
