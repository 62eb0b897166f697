// Conditions on the sizes that operators join, pick from or are given.
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "import/conditions.h"
#include "import/fault.h"

namespace radeonml::import {
namespace {

/// libonnx works out the sizes that this input decides with no check for overflow.
void CheckGrowth(const NodeView& node, size_t input) {
  const HostTensor* constant = node.Constant(input);
  if (!constant || constant->dtype() != DType::kInt64) return;
  const bool multiplies = node.node().op == "Tile";
  for (int64_t i = 0; i < constant->count(); ++i) {
    const int64_t amount = constant->At(i).AsInt();
    const auto size = static_cast<double>(multiplies ? node.Size(0, i).value_or(1) : 1);
    if (std::abs(size * static_cast<double>(amount)) < 0x1p60) continue;
    Reject(codes::kLimit.OfInput(input), "{} makes a size that does not fit in 63 bits", amount);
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

/// The elements of an input, if they are constant integers.
Dims ConstantInts(const NodeView& node, size_t input) {
  const HostTensor* constant = node.Constant(input);
  return constant && IsInteger(constant->dtype()) && IsComputable(constant->dtype())
             ? constant->ToInts()
             : Dims{};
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
      const std::optional<int64_t> first = node.Size(0, axis);
      const std::optional<int64_t> own = node.Size(i, axis);
      if (axis == joined || axis == joined + rank || !first || !own || first == own) continue;
      throw Fault(
          codes::kShapeMismatch.OfInput(i),
          fmt::format("its inputs may differ only along axis {}", joined),
          {fmt::format("axis {} is {} in input {}, and {} in input 0", axis, *own, i, *first)});
    }
  }
}

void CheckExpand(const NodeView& node) {
  const Dims shape = ConstantInts(node, 1);
  for (int64_t axis = -std::ssize(shape); const int64_t wanted : shape) {
    const int64_t size = node.Size(0, axis++).value_or(1);
    if (size == 1 || wanted == 1 || size == wanted) continue;
    Reject(codes::kShapeMismatch.OfInput(1),
           "the input does not broadcast with the shape [{}]: {} against {}",
           fmt::join(shape, ", "), size, wanted);
  }
}

void CheckGather(const NodeView& node) {
  const std::optional<int64_t> size = node.Size(0, node.Int("axis", 0));
  if (!size) return;
  for (const int64_t index : ConstantInts(node, 1)) {
    if (index >= -*size && index < *size) continue;
    Reject(codes::kShapeMismatch.OfInput(1), "index {} is out of range for an axis of {}", index,
           *size);
  }
}

void CheckTopK(const NodeView& node) {
  const std::optional<int64_t> size = node.Size(0, node.Int("axis", -1));
  for (const int64_t k : ConstantInts(node, 1)) {
    if (k <= size.value_or(k)) continue;
    Reject(codes::kShapeMismatch.OfInput(1), "K is {}, but the axis has only {} elements", k,
           *size);
  }
}

}  // namespace

void CheckSizes(const NodeView& node) {
  const std::string& op = node.node().op;
  if (op == "Concat") CheckConcat(node);
  if (op == "Expand") CheckExpand(node);
  if (op == "Gather") CheckGather(node);
  if (IsOneOf(op, "Pad Tile")) CheckGrowth(node, 1);
  if (op == "Reshape") CheckReshape(node);
  if (op == "TopK") CheckTopK(node);
}

}  // namespace radeonml::import
