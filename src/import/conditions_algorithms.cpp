// Conditions of NonMaxSuppression, Det, DeformConv and the Fourier transforms.
#include "import/conditions.h"
#include "import/fault.h"

namespace radeonml::import {
namespace {

void CheckEqual(std::optional<int64_t> a, std::optional<int64_t> b, std::string_view what) {
  if (a && b && a != b) Reject(codes::kShapeMismatch, "{}: {} against {}", what, *a, *b);
}

void CheckSuppression(const NodeView& node) {
  CheckEqual(node.Size(0, 2), 4, "a box has the wrong number of coordinates");
  CheckEqual(node.Size(0, 0), node.Size(1, 0), "the boxes and the scores differ in their batch");
  CheckEqual(node.Size(0, 1), node.Size(1, 2), "the boxes and the scores differ in number");
}

void CheckSignal(const NodeView& node) {
  const int64_t parts = node.Size(0, -1).value_or(1);
  if (parts != 1 && parts != 2) {
    Reject(codes::kShapeMismatch,
           "the last axis is {}, but must be 1 for a real signal or 2 for a complex one", parts);
  }
}

void CheckDeformation(const NodeView& node) {
  CheckEqual(node.Rank(2), node.Rank(0), "the offsets and the input differ in rank");
  CheckEqual(node.Rank(4), node.Rank(0), "the mask and the input differ in rank");
  const int64_t groups = node.Int("offset_group", 1);
  if (node.Size(0, 1).value_or(0) % groups != 0) {
    Reject(codes::kShapeMismatch, "{} offset groups do not divide {} channels", groups,
           *node.Size(0, 1));
  }
}

}  // namespace

void CheckAlgorithm(const NodeView& node) {
  const std::string& op = node.node().op;
  if (op == "NonMaxSuppression") CheckSuppression(node);
  if (IsOneOf(op, "DFT STFT")) CheckSignal(node);
  if (op == "DeformConv") CheckDeformation(node);
  if (op == "Det") CheckEqual(node.Size(0, -2), node.Size(0, -1), "the matrices are not square");
}

}  // namespace radeonml::import
