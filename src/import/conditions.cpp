// Conditions on ranks, axes and broadcasting.
#include "import/conditions.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "import/fault.h"
#include "import/ml/check.h"
#include "import/text.h"

namespace radeonml::import {
namespace {

struct Ranks {
  std::string_view ops;
  size_t input;
  int64_t least;
  int64_t most = kMaxRank;
};

constexpr auto kRanks = std::to_array<Ranks>({
    {"AveragePool Conv ConvInteger ConvTranspose DeformConv GridSample LpPool MaxPool MaxUnpool "
     "QLinearConv",
     0, 3},
    {"Conv ConvInteger ConvTranspose DeformConv GridSample", 1, 3},
    {"QLinearConv", 3, 3},
    {"GlobalAveragePool GlobalLpPool GlobalMaxPool GroupNormalization InstanceNormalization LRN "
     "ReverseSequence Trilu",
     0, 2},
    {"BatchNormalization Gather GatherElements GatherND MatMul Scatter ScatterElements ScatterND",
     0, 1},
    {"GatherND MatMul ScatterND", 1, 1},
    {"DFT Det", 0, 2},
    {"ArrayFeatureExtractor Imputer Normalizer Scaler", 0, 1},
    {"LinearClassifier LinearRegressor SVMClassifier SVMRegressor TreeEnsembleClassifier "
     "TreeEnsembleRegressor ZipMap",
     0, 1, 2},
    {"Gemm Multinomial", 0, 2, 2},
    {"Gemm", 1, 2, 2},
    {"DepthToSpace MaxRoiPool RoiAlign SpaceToDepth", 0, 4, 4},
    {"GRU LSTM RNN STFT", 0, 3, 3},
    {"GRU LSTM RNN", 1, 3, 3},
    {"GRU LSTM RNN", 2, 3, 3},
    {"NonMaxSuppression", 0, 3, 3},
    {"NonMaxSuppression", 1, 3, 3},
    {"STFT", 2, 1, 1},
    {"Attention RotaryEmbedding", 0, 3, 4},
    {"Attention", 1, 3, 4},
    {"Attention", 2, 3, 4},
});

void CheckRanks(const NodeView& node) {
  for (const Ranks& ranks : kRanks) {
    const std::optional<int64_t> rank = node.Rank(ranks.input);
    if (!rank || (*rank >= ranks.least && *rank <= ranks.most)) continue;
    if (!IsOneOf(node.node().op, ranks.ops)) continue;
    const bool low = *rank < ranks.least;
    Reject(codes::kShapeMismatch.OfInput(ranks.input), "input {} has rank {}, but needs {}{}",
           ranks.input, *rank,
           ranks.least == ranks.most ? ""
           : low                     ? "at least "
                                     : "at most ",
           low ? ranks.least : ranks.most);
  }
}

/// The inputs from `first` to `last` each hold one number.
struct Singles {
  std::string_view ops;
  size_t first;
  size_t last;
};

constexpr auto kSingles = std::to_array<Singles>({
    {"BlackmanWindow HammingWindow HannWindow", 0, 0},
    {"CumProd CumSum OneHot STFT TopK Trilu", 1, 1},
    {"DFT Dropout", 1, 2},
    {"MelWeightMatrix Range", 0, 4},
    {"NonMaxSuppression", 2, 4},
    {"STFT", 3, 3},
});

void CheckSingles(const NodeView& node) {
  const auto is_single = [](const Dim& dim) { return dim.size.value_or(1) == 1; };
  for (const Singles& singles : kSingles) {
    if (!IsOneOf(node.node().op, singles.ops)) continue;
    for (size_t i = singles.first; i <= singles.last; ++i) {
      if (node.Shape(i) && !std::ranges::all_of(*node.Shape(i), is_single)) {
        Reject(codes::kShapeMismatch.OfInput(i), "input {} must have exactly one element", i);
      }
    }
  }
}

/// The length of this input becomes a rank.
void CheckShapeInput(const NodeView& node, size_t input) {
  if (std::cmp_greater(node.Size(input, 0).value_or(0), kMaxRank)) {
    Reject(codes::kLimit, "rank {} is above the limit of {}", *node.Size(input, 0), kMaxRank);
  }
}

void CheckAxis(std::string_view attribute, int64_t axis, std::optional<int64_t> rank) {
  if (rank && (axis < -*rank || axis >= *rank)) {
    Reject(codes::kShapeMismatch.OfAttribute(attribute),
           "axis {} does not exist in an input of rank {}", axis, *rank);
  }
}

void CheckAxes(const NodeView& node) {
  const std::string& op = node.node().op;
  // Before version 11 these flatten at their axis, which may be the rank itself.
  const bool is_softmax = IsOneOf(op, "Hardmax LogSoftmax Softmax") && node.version() >= 11;
  const auto* axis = node.Find<int64_t>("axis");
  if (axis && (is_softmax || IsOneOf(op,
                                     "ArgMax ArgMin Compress Concat Gather GatherElements "
                                     "LayerNormalization LpNormalization RMSNormalization Scatter "
                                     "ScatterElements Split SplitToSequence TopK Unique"))) {
    CheckAxis("axis", *axis, node.Rank(0));
  }
  const auto* axes = node.Find<Dims>("axes");
  if (axes && op != "Unsqueeze") {
    for (const int64_t each : *axes) CheckAxis("axes", each, node.Rank(0));
  }
}

void CheckBroadcast(const NodeView& node) {
  int64_t rank = 0;
  for (size_t i = 0; i < node.input_count(); ++i) rank = std::max(rank, node.Rank(i).value_or(0));
  for (int64_t axis = 0; axis < rank; ++axis) {
    int64_t common = 1;
    for (size_t i = 0; i < node.input_count(); ++i) {
      const int64_t size = node.Size(i, axis - rank).value_or(1);
      if (size != 1 && common != 1 && size != common) {
        throw Fault(codes::kShapeMismatch.OfInput(i), "inputs do not broadcast",
                    {fmt::format("axis {} is {} against {}", axis, common, size)});
      }
      if (size != 1) common = size;
    }
  }
}

void CheckTranspose(const NodeView& node) {
  const auto* perm = node.Find<Dims>("perm");
  if (!perm) return;
  Dims sorted = *perm;
  std::ranges::sort(sorted);
  for (int64_t expected = 0; const int64_t axis : sorted) {
    if (axis != expected++)
      Reject(codes::kAttributeValue.OfAttribute("perm"), "perm {} is not a permutation", *perm);
  }
  if (node.Rank(0) && node.Rank(0) != std::ssize(*perm)) {
    Reject(codes::kShapeMismatch.OfAttribute("perm"), "perm {} does not fit an input of rank {}",
           *perm, *node.Rank(0));
  }
}

void CheckDivides(const NodeView& node, int64_t axis, int64_t divisor) {
  if (node.Size(0, axis).value_or(0) % divisor != 0) {
    Reject(codes::kShapeMismatch,
           "axis {} is {}, which the block size needs to be a multiple of {}", axis,
           *node.Size(0, axis), divisor);
  }
}

/// Gather and scatter by elements: the inputs have one rank.
void CheckSameRanks(const NodeView& node) {
  for (size_t i = 1; i < node.input_count(); ++i) {
    if (node.Rank(0) && node.Rank(i) && node.Rank(0) != node.Rank(i)) {
      Reject(codes::kShapeMismatch.OfInput(i), "input {} has rank {}, but the data has rank {}", i,
             *node.Rank(i), *node.Rank(0));
    }
  }
}

void CheckScan(const NodeView& node, size_t output_count) {
  const auto inputs = static_cast<int64_t>(node.input_count()) - (node.version() < 9 ? 1 : 0);
  const int64_t states = inputs - node.Int("num_scan_inputs", 1);
  if (states < 0 || std::cmp_greater(states, output_count)) {
    Reject(codes::kArity, "num_scan_inputs of {} does not fit {} and {}", inputs - states,
           Counted(inputs, "input"), Counted(output_count, "output"));
  }
}

void CheckSplit(const NodeView& node, size_t output_count) {
  const auto* stated = node.Find<int64_t>("num_outputs");
  if (stated && std::cmp_not_equal(*stated, output_count)) {
    Reject(codes::kArity, "has {}, but num_outputs is {}", Counted(output_count, "output"),
           *stated);
  }
}

/// A scalar input that is a length or a step, and so a divisor.
void CheckPositive(const NodeView& node, size_t input, std::string_view name) {
  const HostTensor* constant = node.Constant(input);
  if (constant && constant->dims().empty() && constant->At(0).AsInt() < 1) {
    Reject(codes::kShapeMismatch.OfInput(input), "{} is {}, but must be at least 1", name,
           constant->At(0).AsInt());
  }
}

bool Broadcasts(const Node& node) {
  if (IsOneOf(node.op, "Max Mean Min Sum")) return node.version >= 8;
  return node.version >= 7 &&
         IsOneOf(node.op,
                 "Add And BitShift BitwiseAnd BitwiseOr BitwiseXor Div Equal Greater "
                 "GreaterOrEqual Less LessOrEqual Mod Mul Or Pow Sub Where Xor");
}

}  // namespace

bool IsOneOf(std::string_view word, std::string_view words) {
  for (size_t begin = 0; begin < words.size();) {
    const size_t end = std::min(words.find(' ', begin), words.size());
    if (words.substr(begin, end - begin) == word) return true;
    begin = end + 1;
  }
  return false;
}

void CheckBroadcastsTo(const NodeView& node, size_t input, std::string_view name,
                       const std::vector<Dim>& target) {
  const int64_t rank = std::ssize(target);
  if (node.Rank(input) > rank) {
    Reject(codes::kShapeMismatch.OfInput(input), "{} has rank {}, but must broadcast to rank {}",
           name, *node.Rank(input), rank);
  }
  for (int64_t axis = 0; axis < rank; ++axis) {
    const int64_t size = node.Size(input, axis - rank).value_or(1);
    if (size != 1 && size != target[axis].size.value_or(size)) {
      throw Fault(codes::kShapeMismatch.OfInput(input), fmt::format("{} does not broadcast", name),
                  {fmt::format("axis {} is {} against {}", axis, size, *target[axis].size)});
    }
  }
}

void CheckConditions(const NodeView& node, size_t output_count) {
  if (const std::vector<Fault> faults = AttributeValueFaults(node); !faults.empty())
    throw Fault(faults.front());
  CheckRanks(node);
  CheckSingles(node);
  CheckAxes(node);
  CheckLayer(node);
  if (node.node().domain == ml::kDomain) ml::CheckConditions(node);
  CheckText(node);
  CheckAlgorithm(node);
  CheckSizes(node);
  const std::string& op = node.node().op;
  const int64_t block = node.Int("blocksize", 1);
  if (Broadcasts(node.node())) CheckBroadcast(node);
  if (op == "ConstantOfShape") CheckShapeInput(node, 0);
  if (IsOneOf(op, "AffineGrid CenterCropPad Col2Im Expand Reshape")) CheckShapeInput(node, 1);
  if (op == "DepthToSpace") CheckDivides(node, 1, block * block);
  if (op == "SpaceToDepth") {
    CheckDivides(node, 2, block);
    CheckDivides(node, 3, block);
  }
  if (IsOneOf(op, "GatherElements Scatter ScatterElements")) CheckSameRanks(node);
  if (op == "Einsum") CheckEinsum(node);
  if (op == "Resize") CheckShapeInput(node, 3);
  if (op == "Scan") CheckScan(node, output_count);
  if (op == "Split") CheckSplit(node, output_count);
  if (op == "SplitToSequence") CheckPositive(node, 1, "split");
  if (op == "STFT") CheckPositive(node, 1, "frame_step");
  if (op == "Transpose") CheckTranspose(node);
}

}  // namespace radeonml::import
