// Sequences and optionals. The host tracks their structure, and their tensors stay on the device.

#include <utility>

#include "ops/pieces.h"
#include "ops/registry.h"

namespace radeonml::ops {
namespace {

const Values& Items(const Node& node) {
  const Value& sequence = node.InputValue(0);
  node.Require(sequence.kind() == Value::Kind::kSequence, "input 0 must be a sequence of tensors");
  return sequence.items();
}

/// The position that an input gives, which may count from the end; without it, `last`.
int64_t Position(const Node& node, int input, int64_t last) {
  const int64_t length = std::ssize(Items(node));
  const int64_t given = node.HasInput(input) ? node.HostSize(input).value() : last;
  node.Require(given >= -length && given <= last && last >= 0,
               "position {} is out of range for a sequence of {}", given, length);
  return given < 0 ? given + length : given;
}

Value SequenceInsert(const Node& node) {
  Values items = Items(node);
  items.insert(items.begin() + Position(node, 2, std::ssize(items)), node.Input(1));
  return Value::Sequence(std::move(items));
}

Value SequenceErase(const Node& node) {
  Values items = Items(node);
  items.erase(items.begin() + Position(node, 1, std::ssize(items) - 1));
  return Value::Sequence(std::move(items));
}

Value SequenceAt(const Node& node) {
  return Items(node)[Position(node, 1, std::ssize(Items(node)) - 1)];
}

Tensor SequenceLength(const Node& node) {
  return FromElements(DType::kInt64, {}, {Size::Symbolic(std::ssize(Items(node))).expr()});
}

Shape PartSizes(const Node& node, const Size& total) {
  if (node.HasInput(1) && node.Input(1).Rank() > 0) return node.HostSizes(1);
  const Size longest = node.HasInput(1) ? node.HostSize(1) : 1;
  node.Require(longest > 0, "a part has a size of {}", longest);
  Shape sizes;
  for (int64_t whole = (total / longest).value(); whole > 0; --whole) {
    node.CountStep();
    sizes.push_back(longest);
  }
  if (total % longest > 0) sizes.push_back(total % longest);
  return sizes;
}

Value SplitToSequence(const Node& node) {
  const Tensor& x = node.Input(0);
  const int axis = node.Axis("axis", x.Rank());
  const bool keeps_axis = node.HasInput(1) || node.Flag("keepdims");
  Values parts;
  Size start = 0;
  for (const Size& size : PartSizes(node, x.Dim(axis))) {
    node.Require(size >= 0 && size <= x.Dim(axis) - start, "a part of {} does not fit at {} of {}",
                 size, start, x.Dim(axis));
    const Expr first = StepNumber(start);
    const auto element = [&](const Index& at) { return x[at.With(axis, first + at[axis])]; };
    parts.emplace_back(keeps_axis ? Map(x.shape().With(axis, size), element)
                                  : PieceAt(x, axis, first));
    start = start + size;
  }
  node.Require(start == x.Dim(axis), "the parts add up to {}, and axis {} is {}", start, axis,
               x.Dim(axis));
  return Value::Sequence(std::move(parts));
}

Tensor ConcatFromSequence(const Node& node) {
  std::vector<Tensor> pieces;
  for (const Value& item : Items(node)) pieces.push_back(item.tensor());
  node.Require(!pieces.empty(), "the sequence is empty");
  const int rank = pieces[ReferencePiece(pieces)].Rank();
  if (!node.Flag("new_axis")) return Joined(node, std::move(pieces), node.Axis("axis", rank));
  const Size count = Size::Symbolic(std::ssize(pieces));
  return Stacked(node, std::move(pieces), node.Axis("axis", rank + 1), count);
}

bool HasElement(const Node& node) { return node.InputValue(0).kind() != Value::Kind::kNone; }

Value OptionalGetElement(const Node& node) {
  node.Require(HasElement(node), "the optional is empty");
  return node.InputValue(0);
}

}  // namespace

Family SequenceOperators() {
  return {
      {"ConcatFromSequence", ConcatFromSequence},
      {"Optional", [](const Node& node) { return node.InputValue(0); }},
      {"OptionalGetElement", OptionalGetElement},
      {"OptionalHasElement",
       [](const Node& node) { return FromElements(DType::kBool, {}, {Bool(HasElement(node))}); }},
      {"SequenceAt", SequenceAt},
      {"SequenceConstruct", [](const Node& node) { return Value::Sequence(node.InputValues()); }},
      {"SequenceEmpty", [](const Node&) { return Value::Sequence({}); }},
      {"SequenceErase", SequenceErase},
      {"SequenceInsert", SequenceInsert},
      {"SequenceLength", SequenceLength},
      {"SplitToSequence", SplitToSequence},
  };
}

}  // namespace radeonml::ops
