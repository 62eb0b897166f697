// The operators that gather, scatter, select or accumulate along an axis.
#include "graph/conditions/table.h"

namespace radeonml::graph::conditions {
namespace {

constexpr Spelling kEmptyReduction{"reduction", "", "none"};
constexpr Choice kReduction{"reduction", "none add mul max min mean"};

/// Gather and scatter by elements: the inputs have one rank.
void CheckSameRanks(const NodeView& node) {
  for (size_t i = 1; i < node.input_count(); ++i) {
    if (Differ(node.Rank(0), node.Rank(i))) {
      Reject(codes::kShapeMismatch.OfInput(i), "input {} has rank {}, but the data has rank {}", i,
             *node.Rank(i), *node.Rank(0));
    }
  }
}

void CheckGather(const NodeView& node) {
  const Size size = node.Size(0, node.Int("axis", 0));
  if (!size) return;
  for (const int64_t index : node.ConstantInts(1)) {
    if (index >= -*size && index < *size) continue;
    Reject(codes::kShapeMismatch.OfInput(1), "index {} is out of range for an axis of {}", index,
           *size);
  }
}

void CheckTopK(const NodeView& node) {
  const Size size = node.Size(0, node.Int("axis", -1));
  for (const int64_t k : node.ConstantInts(1)) {
    if (k <= size.value_or(k)) continue;
    Reject(codes::kShapeMismatch.OfInput(1), "K is {}, but the axis has only {} elements", k,
           *size);
  }
}

}  // namespace

Family Indexing() {
  return {
      {{"Gather"}, {Rank{0, 1}, CheckAxis, CheckGather}},
      {{"GatherElements", "Scatter"}, {Rank{0, 1}, CheckAxis, CheckSameRanks}},
      {{"GatherND"}, {Bounds{"batch_dims", 0, kMaxRank}, Rank{0, 1}, Rank{1, 1}}},
      {{"ScatterElements"}, {kEmptyReduction, kReduction, Rank{0, 1}, CheckAxis, CheckSameRanks}},
      {{"ScatterND"}, {kEmptyReduction, kReduction, Rank{0, 1}, Rank{1, 1}}},
      {{"TensorScatter"}, {Choice{"mode", "linear circular"}}},
      {{"ArgMax", "ArgMin", "Compress"}, {CheckAxis}},
      {{"LogCumSumExp"}, {Rank{0, 1}, CheckAxis}},
      {{"CumProd", "CumSum", "OneHot"}, {Single{1}}},
      {{"TopK"}, {Single{1}, CheckAxis, CheckTopK}},
      {{"Unique"}, {Bounds{"sorted", 0, 1}, CheckAxis}},
  };
}

}  // namespace radeonml::graph::conditions
