// The operators that compute each element on its own, and those that generate elements.
#include <algorithm>

#include "graph/conditions/table.h"

namespace radeonml::graph::conditions {
namespace {

/// Before version `Since`, an operator does not broadcast in this way.
template <int Since>
void CheckBroadcast(const NodeView& node) {
  if (node.version() < Since) return;
  int64_t rank = 0;
  for (size_t i = 0; i < node.input_count(); ++i) rank = std::max(rank, node.Rank(i).value_or(0));
  for (int64_t axis = 0; axis < rank; ++axis) {
    int64_t common = 1;
    for (size_t i = 0; i < node.input_count(); ++i) {
      const int64_t size = node.Size(i, axis - rank).value_or(1);
      if (size != 1 && common != 1 && size != common) {
        throw LoadError(codes::kShapeMismatch.OfInput(i), "inputs do not broadcast",
                        {fmt::format("axis {} is {} against {}", axis, common, size)});
      }
      if (size != 1) common = size;
    }
  }
}

void CheckSlope(const NodeView& node) {
  if (node.version() >= 7 && node.Shape(0)) CheckBroadcastsTo(node, 1, "the slope", *node.Shape(0));
}

}  // namespace

Family Elementwise() {
  return {
      {{"Add", "Div", "Mul", "Pow", "Sub", "Where"}, {CheckBroadcast<7>}},
      {{"And", "BitwiseAnd", "BitwiseOr", "BitwiseXor", "Or", "Xor"}, {CheckBroadcast<7>}},
      {{"Equal", "Greater", "GreaterOrEqual", "Less", "LessOrEqual"}, {CheckBroadcast<7>}},
      {{"Max", "Mean", "Min", "Sum"}, {CheckBroadcast<8>}},
      {{"BitShift"}, {Choice{"direction", "LEFT RIGHT"}, CheckBroadcast<7>}},
      {{"Mod"}, {Bounds{"fmod", 0, 1}, CheckBroadcast<7>}},
      {{"GeGLU", "Gelu"}, {Choice{"approximate", "none tanh"}}},
      {{"PRelu"}, {CheckSlope}},
      {{"Cast", "CastLike"},
       {Spelling{"round_mode", "", "up"}, Choice{"round_mode", "up down nearest"}}},
      {{"DequantizeLinear", "QuantizeLinear"}, {Bounds{"block_size", 0}}},
      {{"ConstantOfShape"}, {ShapeInput{0}}},
      {{"Range"}, {Single{0}, Single{1}, Single{2}}},
      {{"Dropout"}, {Single{1}, Single{2}}},
      {{"Multinomial"}, {Bounds{"sample_size", 0}, Rank{0, 2, 2}}},
      {{"RandomNormal", "RandomUniform"}, {Bounds{"shape", 0, INT64_MAX}}},
  };
}

}  // namespace radeonml::graph::conditions
