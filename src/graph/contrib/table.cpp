#include "graph/contrib/table.h"

#include <utility>

namespace radeonml::graph::contrib {

Type Shaped(std::optional<Shape> shape, DType dtype) {
  return {.kind = Type::Kind::kTensor, .dtype = dtype, .shape = std::move(shape)};
}

Type WithWidth(const NodeView& node, const Dim& width) {
  std::optional<Shape> shape = node.TypeOf(0).shape;
  if (shape && shape->empty()) Reject(codes::kShapeMismatch, "input 0 is a scalar");
  if (shape) shape->back() = width;
  return Shaped(shape);
}

Type WithRank(const NodeView& node) {
  return Shaped(node.Rank(0) ? std::optional(Shape(*node.Rank(0))) : std::nullopt);
}

std::vector<Type> LikeInput(const NodeView& node) { return {Shaped(node.TypeOf(0).shape)}; }

Type Windowed(const NodeView& node, std::string_view standard) {
  CheckAsStandard(node.Shapeless(), standard, 1);
  Type type = WithRank(node);
  if (type.shape && !type.shape->empty()) type.shape->front() = node.DimAt(0, 0);
  return type;
}

void CheckSize(const NodeView& node, size_t input, int64_t axis, Size needed) {
  const Size size = node.Size(input, axis);
  if (conditions::Differ(size, needed)) {
    Reject(codes::kShapeMismatch.OfInput(input), "axis {} of input {} is {}, but must be {}", axis,
           input, *size, *needed);
  }
}

void CheckTogether(const NodeView& node, size_t first, size_t second, std::string_view names) {
  if (node.Has(first) != node.Has(second)) Reject(codes::kArity, "needs both {}, or none", names);
}

void CheckChoice(const NodeView& node, std::string_view attribute, std::string_view choices) {
  const auto* value = node.Find<std::string>(attribute);
  if (!value || IsOneOf(*value, choices)) return;
  Reject(codes::kAttributeValue.OfAttribute(attribute), "attribute {} is {}, but must be one of {}",
         Quote(attribute), Quote(*value), fmt::join(SplitAt(choices, ' '), ", "));
}

std::span<const Definition> Definitions() {
  static const Family kAll = [] {
    Family all;
    for (const auto family :
         {Attentions, Experts, Layers, Nonstandard, Quantized, Recurrences, Utilities}) {
      for (const Definition& definition : family()) all.push_back(definition);
    }
    return all;
  }();
  return kAll;
}

}  // namespace radeonml::graph::contrib
