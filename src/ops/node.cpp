#include "ops/node.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <limits>

#include "ir/interpreter.h"
#include "ops/registry.h"

namespace radeonml::ops {
namespace {

/// The host reads shapes, axes and the like, and each element costs an expression.
constexpr int64_t kMostHostValues = 1 << 16;

}  // namespace

Expr SymbolicValue(const Expr& uniform) {
  const DType dtype = uniform.dtype();
  if (IsFloat(dtype)) return Parameter(dtype, uniform);
  const Expr whole = Cast(uniform, DType::kInt64);
  if (Holds(whole >= -Size::kLargestSymbolic && whole <= Size::kLargestSymbolic)) {
    return Cast(Size(Parameter(DType::kInt64, whole)).expr(), dtype);
  }
  for (const Op extreme : {Op::kMin, Op::kMax}) {
    const Expr end = Literal(dtype, Identity(extreme, dtype));
    if (Holds(uniform == end)) return end;  // "To the end", for which kernels are specialised.
  }
  return Parameter(dtype, uniform);
}

std::vector<Expr> Literals(const HostTensor& tensor) {
  std::vector<Expr> literals;
  literals.reserve(tensor.count());
  for (int64_t i = 0; i < tensor.count(); ++i)
    literals.push_back(Literal(tensor.dtype(), tensor.At(i)));
  return literals;
}

Node::Node(const graph::Node& node, Origin origin, Values inputs, Surroundings& surroundings)
    : node_(node), origin_(origin), values_(std::move(inputs)), surroundings_(surroundings) {
  for (const Value& value : values_) inputs_.push_back(value.tensor());
}

std::vector<Tensor> Node::Apply(std::string_view op, const std::vector<Tensor>& inputs,
                                graph::Attributes attributes, int output_count) const {
  const graph::Node inner{.version = std::numeric_limits<int>::max(),
                          .outputs = std::vector(output_count, graph::kNoValue),
                          .attributes = std::move(attributes)};
  const Operator* lower = FindOperator("", op);
  Expect(lower != nullptr, "a lowering for an operator that another is made of");
  std::vector<Tensor> outputs;
  for (const Value& value :
       (*lower)({inner, origin_, {inputs.begin(), inputs.end()}, surroundings_})) {
    outputs.push_back(value.tensor());
  }
  return outputs;
}

bool Node::WantsOutput(int position) const {
  const bool is_applied = node_.location == nullptr;
  return position < OutputCount() && (is_applied || surroundings_.IsUsed(node_.outputs[position]));
}

const Value& Node::InputValue(int position) const {
  static const Value kNone;
  return position < InputCount() ? values_[position] : kNone;
}

DType Node::InputType(int position) const {
  const DType carrier = Input(position).dtype();
  if (position >= std::ssize(node_.inputs) || node_.inputs[position] == graph::kNoValue)
    return carrier;
  const DType declared = surroundings_.TypeOf(node_.inputs[position]).dtype;
  return CarrierOf(declared) == carrier ? declared : carrier;
}

const graph::Type& Node::OutputType(int position) const {
  static const graph::Type kUnknown;
  const graph::ValueId id = node_.outputs.at(position);
  return id == graph::kNoValue ? kUnknown : surroundings_.TypeOf(id);
}

const Tensor& Node::Input(int position) const {
  Require(HasInput(position), "input {} is missing", position);
  return inputs_[position];
}

std::string_view Node::OneOf(std::string_view name,
                             std::initializer_list<std::string_view> choices) const {
  if (!Has(name)) return *choices.begin();
  const auto choice = std::ranges::find(choices, String(name));
  Require(choice != choices.end(), "\"{}\" is {:?}, and must be one of {}", name, String(name),
          fmt::join(choices.begin(), choices.end(), ", "));
  return *choice;
}

DType Node::Type(std::string_view name, DType fallback) const {
  if (!Flag(name)) return fallback;
  const std::optional<DType> dtype = DTypeFromOnnx(Int(name));
  Require(dtype.has_value(), "\"{}\" is {}, which is no type", name, Int(name));
  return *dtype;
}

int Node::Axis(int64_t axis, int rank) const {
  Require(axis >= -rank && axis < rank, "axis {} is out of range for rank {}", axis, rank);
  return static_cast<int>(axis < 0 ? axis + rank : axis);
}

std::vector<int> Node::Axes(const Dims& axes, int rank) const {
  std::vector<int> result;
  std::vector<bool> seen(rank);
  for (const int64_t given : axes) {
    const int axis = result.emplace_back(Axis(given, rank));
    Require(!seen[axis], "axis {} is named twice", axis);
    seen[axis] = true;
  }
  return result;
}

HostTensor Node::Host(const Tensor& tensor) const {
  tensor.Attribute(origin_);
  return tensor->knowledge == Knowledge::kData ? surroundings_.Read(tensor) : Interpret(tensor);
}

std::vector<Expr> Node::HostValues(const Tensor& tensor) const {
  Require(tensor.shape().Count() <= kMostHostValues, "a list of {} values is too long",
          tensor.shape().Count());
  if (tensor->elements) return *tensor->elements;
  tensor.Attribute(origin_);
  std::vector<Expr> values = tensor->knowledge == Knowledge::kData
                                 ? surroundings_.ReadValues(tensor)
                                 : Literals(Interpret(tensor));
  if (tensor->knowledge != Knowledge::kConstant)
    std::ranges::transform(values, values.begin(), SymbolicValue);
  return values;
}

Shape Node::HostSizes(int input) const {
  Shape sizes;
  for (const Expr& value : HostValues(Input(input))) sizes.emplace_back(value);
  return sizes;
}

Expr Node::HostValue(int input) const {
  ScalarInput(input);
  return HostValues(Input(input)).front();
}

Shape Node::List(std::string_view attribute, int input) const {
  if (HasInput(input)) return HostSizes(input);
  Shape sizes;
  // As a value of int64, a huge number saturates, as it would in an input.
  for (const int64_t value : Ints(attribute)) sizes.emplace_back(Literal(DType::kInt64, value));
  return sizes;
}

Expr Node::ScalarInput(int input) const {
  const Tensor& tensor = Input(input);
  Require(tensor.shape().Count() == 1, "input {} must have one element, and has {}", input,
          tensor.shape().Count());
  return tensor[Index(tensor.Rank(), IndexLiteral(0))];
}

Expr Node::CheckedIndex(const Expr& value, const Size& extent) const {
  const Expr whole = Cast(value, DType::kInt64);
  return ToIndex(Select(whole < 0, whole + extent, whole), extent, origin_);
}

}  // namespace radeonml::ops
