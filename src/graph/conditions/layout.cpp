// The operators that reshape, join, split or reorder tensors.
#include <algorithm>
#include <cmath>

#include "graph/conditions/table.h"

namespace radeonml::graph::conditions {
namespace {

/// libonnx works out the sizes that input 1 decides with no check for overflow.
void CheckGrowth(const NodeView& node) {
  const HostTensor* constant = node.Constant(1);
  if (!constant || constant->dtype() != DType::kInt64) return;
  const bool multiplies = node.node().op == "Tile";
  for (int64_t i = 0; i < constant->count(); ++i) {
    const int64_t amount = constant->At(i).AsInt();
    const auto size = static_cast<double>(multiplies ? node.Size(0, i).value_or(1) : 1);
    if (std::abs(size * static_cast<double>(amount)) < 0x1p60) continue;
    Reject(codes::kLimit.OfInput(1), "{} makes a size that does not fit in 63 bits", amount);
  }
}

/// libonnx compares the counts only where the new shape has a -1.
void CheckReshape(const NodeView& node) {
  const HostTensor* shape = node.Constant(1);
  if (!shape || shape->dtype() != DType::kInt64 || !node.Shape(0)) return;
  double before = 1;
  double after = 1;
  for (const Dim& dim : *node.Shape(0)) before *= dim.size ? static_cast<double>(*dim.size) : NAN;
  for (int64_t axis = 0; axis < shape->count(); ++axis) {
    const int64_t given = shape->At(axis).AsInt();
    const bool copies = given == 0 && node.Int("allowzero", 0) == 0;
    const int64_t size = copies ? node.Size(0, axis).value_or(-1) : given;
    after *= size >= 0 ? static_cast<double>(size) : NAN;
  }
  if (!(std::abs(before - after) > 0) || std::max(before, after) > 0x1p53) return;
  Reject(codes::kShapeMismatch.OfInput(1), "{} elements do not fit the shape [{}]", before,
         fmt::join(shape->ToInts(), ", "));
}

void CheckExpand(const NodeView& node) {
  const Dims shape = node.ConstantInts(1);
  for (int64_t axis = -std::ssize(shape); const int64_t wanted : shape) {
    const int64_t size = node.Size(0, axis++).value_or(1);
    if (size == 1 || wanted == 1 || size == wanted) continue;
    Reject(codes::kShapeMismatch.OfInput(1),
           "the input does not broadcast with the shape [{}]: {} against {}",
           fmt::join(shape, ", "), size, wanted);
  }
}

void CheckConcat(const NodeView& node) {
  const int64_t rank = node.Rank(0).value_or(0);
  const int64_t joined = node.Int("axis", 1);
  for (size_t i = 1; node.Rank(0) && i < node.input_count(); ++i) {
    if (node.Rank(i).value_or(rank) != rank) {
      Reject(codes::kShapeMismatch.OfInput(i), "input {} has rank {}, and input 0 rank {}", i,
             *node.Rank(i), rank);
    }
    for (int64_t axis = 0; axis < rank; ++axis) {
      const Size first = node.Size(0, axis);
      const Size own = node.Size(i, axis);
      if (axis == joined || axis == joined + rank || !Differ(first, own)) continue;
      throw LoadError(
          codes::kShapeMismatch.OfInput(i),
          fmt::format("its inputs may differ only along axis {}", joined),
          {fmt::format("axis {} is {} in input {}, and {} in input 0", axis, *own, i, *first)});
    }
  }
}

/// libonnx lets an empty input decide the other axes, but the run leaves it out if they differ.
void CorrectJoined(const NodeView& node, std::vector<Dim>& shape) {
  for (int64_t axis = 0; Dim& dim : shape) {
    for (size_t i = 0; i < node.input_count(); ++i) {
      if (dim.size == 0 && node.Size(i, axis) != 0) dim = {};
    }
    ++axis;
  }
}

void CheckSplit(const NodeView& node, size_t output_count) {
  const auto* stated = node.Find<int64_t>("num_outputs");
  if (stated && std::cmp_not_equal(*stated, output_count)) {
    Reject(codes::kArity, "has {}, but num_outputs is {}", Counted(output_count, "output"),
           *stated);
  }
}

void CheckSplitLength(const NodeView& node) { CheckPositive(node, 1, "split"); }

void CheckTranspose(const NodeView& node) {
  const auto* perm = node.Find<Dims>("perm");
  if (!perm) return;
  Dims sorted = *perm;
  std::ranges::sort(sorted);
  for (int64_t expected = 0; const int64_t axis : sorted) {
    if (axis != expected++)
      Reject(codes::kAttributeValue.OfAttribute("perm"), "perm {} is not a permutation", *perm);
  }
  if (Differ(node.Rank(0), std::ssize(*perm))) {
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

void CheckDepthToSpace(const NodeView& node) {
  const int64_t block = node.Int("blocksize", 1);
  CheckDivides(node, 1, block * block);
}

void CheckSpaceToDepth(const NodeView& node) {
  for (const int64_t axis : {2, 3}) CheckDivides(node, axis, node.Int("blocksize", 1));
}

}  // namespace

Family Layout() {
  return {
      {{"Reshape"}, {CheckReshape, ShapeInput{1}}},
      {{"Expand"}, {CheckExpand, ShapeInput{1}}},
      {{"CenterCropPad"}, {ShapeInput{1}}},
      {{"Pad"}, {Choice{"mode", "constant reflect edge wrap"}, CheckGrowth}},
      {{"Tile"}, {CheckGrowth}},
      {{"Concat"}, {CheckAxis, CheckConcat, CorrectJoined}},
      {{"Split"}, {Bounds{"num_outputs", 1}, Bounds{"split", 0, INT64_MAX}, CheckAxis, CheckSplit}},
      {{"SplitToSequence"}, {CheckAxis, CheckSplitLength}},
      {{"Transpose"}, {CheckTranspose}},
      {{"DepthToSpace"},
       {Choice{"mode", "DCR CRD"}, Bounds{"blocksize", 1}, Rank{0, 4, 4}, CheckDepthToSpace}},
      {{"SpaceToDepth"},
       {Choice{"mode", "DCR CRD"}, Bounds{"blocksize", 1}, Rank{0, 4, 4}, CheckSpaceToDepth}},
      {{"ReverseSequence"}, {Bounds{"batch_axis", 0, 1}, Bounds{"time_axis", 0, 1}, Rank{0, 2}}},
      {{"Trilu"}, {Rank{0, 2}, Single{1}}},
  };
}

}  // namespace radeonml::graph::conditions
