#include "frontend/builder/builder.h"

#include <onnx/defs/attr_proto_util.h>

#include <algorithm>
#include <array>
#include <iterator>
#include <list>

#include "frontend/onnx/schema/inference.h"
#include "frontend/onnx/schema/schema.h"
#include "graph/conditions.h"
#include "graph/connect.h"
#include "graph/load_error.h"
#include "graph/text.h"

namespace radeonml::frontend {
namespace {

constexpr int kOpset = 23;
/// Enough for two paddings on each axis.
constexpr int64_t kMostFolded = 2 * kMaxRank;

onnx::AttributeProto ToProto(const std::string& name, const Attribute& attribute) {
  using onnx::MakeAttribute;
  if (const auto* whole = std::get_if<int64_t>(&attribute)) return MakeAttribute(name, *whole);
  if (const auto* real = std::get_if<float>(&attribute)) return MakeAttribute(name, *real);
  if (const auto* text = std::get_if<std::string>(&attribute)) return MakeAttribute(name, *text);
  return MakeAttribute(name, std::get<Dims>(attribute));
}

/// Completes `node`, and returns the types of its outputs.
std::vector<Type> Check(Node& node, const ValueTable& values, size_t output_count) {
  const onnx::OpSchema& schema = FindSchema(node.domain, node.op, kOpset);
  node.version = schema.since_version();
  std::list<onnx::AttributeProto> protos;
  BoundAttributes bound;
  for (const auto& [name, attribute] : node.attributes) {
    bound.emplace(name, BoundAttribute{&protos.emplace_back(ToProto(name, attribute))});
  }
  AddDefaults(schema, node.attributes);
  const NodeView view(node, values);
  CheckInputTypes(schema, view);
  CheckConditions(view, output_count);
  return *InferTypes(schema, view, bound, output_count, {});
}

bool IsSmall(const Type& type) {
  if (!type.shape) return false;
  int64_t count = 1;
  return std::ranges::all_of(*type.shape, [&](const Dim& dim) {
    return dim.size && *dim.size <= kMostFolded && (count *= *dim.size) <= kMostFolded;
  });
}

}  // namespace

Value& Term::value() const { return builder_->values()[id_]; }

std::optional<int64_t> Term::Rank() const {
  const Type& type = value().type;
  return type.shape ? std::optional(std::ssize(*type.shape)) : std::nullopt;
}

std::optional<int64_t> Term::Size(int64_t axis) const {
  return Rank() ? DimOf(&*value().type.shape, axis).size : std::nullopt;
}

const HostTensor* Term::Constant() const { return builder_->values().FixedValue(id_); }

Term Term::Scalar(double number) const {
  if (!IsComputable(dtype())) Reject(codes::kTypeMismatch, "it takes numbers, not {}", dtype());
  return builder_->Constant(HostTensor::FromFloats(dtype(), {}, std::array{number}));
}

Term Term::Ints(const Dims& numbers) const {
  return builder_->Constant(HostTensor::FromInts(DType::kInt64, {std::ssize(numbers)}, numbers));
}

void Builder::Begin(std::shared_ptr<const Location> location) {
  location_ = std::move(location);
  first_value_ = values_.size();
  first_node_ = graph_.nodes.size();
}

void Builder::Abandon() noexcept {
  for (ValueId id = first_value_; id < values_.size(); ++id) values_[id] = {};
  while (graph_.nodes.size() > first_node_) graph_.nodes.pop_back();
  while (!graph_.inputs.empty() && graph_.inputs.back() >= first_value_) graph_.inputs.pop_back();
}

Term Builder::Input(Type type, std::optional<HostTensor> initializer) {
  const ValueId id = values_.Add({.type = std::move(type), .constant = std::move(initializer)},
                                 {.is_input = true});
  graph_.inputs.push_back(id);
  return {*this, id};
}

Term Builder::Constant(HostTensor tensor) {
  return {*this, values_.AddConstant("", std::move(tensor), {.producer = location_})};
}

Terms Builder::Apply(const std::string& op, std::span<const Term> inputs, Attributes attributes,
                     size_t output_count) {
  if (values_.size() > kMaxNodes) {
    Reject(codes::kLimit, "the graph becomes more than {} values of ONNX", kMaxNodes);
  }
  Node node{.op = op, .attributes = std::move(attributes), .location = location_};
  for (const Term& input : inputs) node.inputs.push_back(input.id());
  while (!node.inputs.empty() && node.inputs.back() == kNoValue) node.inputs.pop_back();
  std::vector<Type> types;
  try {
    types = Check(node, values_, output_count);
  } catch (const LoadError& error) {
    // The error names an input or attribute of the generated node, which the user never wrote.
    const Entry entry = error.ToEntry();
    throw LoadError({entry.code, entry.status}, entry.message, entry.hints)
        .Within("as ONNX's " + op);
  }
  if (output_count == 1) {
    if (std::optional<HostTensor> folded = Fold(node, types.front())) return Constant(*folded);
  }
  Terms outputs;
  for (Type& type : types) {
    node.outputs.push_back(values_.Add({.type = std::move(type)}, {.producer = location_}));
    outputs.emplace_back(*this, node.outputs.back());
  }
  graph_.nodes.push_back(std::move(node));
  return outputs;
}

std::optional<HostTensor> Builder::Fold(Node node, const Type& type) const {
  const DType dtype = type.dtype;
  const bool is_whole = dtype == DType::kInt32 || dtype == DType::kInt64 || dtype == DType::kBool;
  if (!options_.evaluate || !is_whole || !IsSmall(type)) return std::nullopt;
  CheckedModel model;
  for (ValueId& input : node.inputs) {
    if (input == kNoValue) continue;
    if (!values_.FixedValue(input) || !IsSmall(values_[input].type)) return std::nullopt;
    model.values.push_back(values_[input]);
    input = static_cast<ValueId>(model.values.size()) - 1;
  }
  model.graph.outputs = node.outputs = {static_cast<ValueId>(model.values.size())};
  model.values.push_back({.type = type});
  model.graph.nodes.push_back(std::move(node));
  try {
    return options_.evaluate(model);
  } catch (const Error&) {
    return std::nullopt;  // A run that needs the node reports it.
  }
}

Terms Builder::Include(const CheckedModel& model, std::span<const Term> inputs) {
  Graph graph = Shifted(model.graph, values_.size());
  for (const Value& value : model.values) values_.Add(value, {});
  std::erase_if(graph.inputs, [&](ValueId id) { return values_[id].constant.has_value(); });
  Expect(graph.inputs.size() == inputs.size(), "a term for each input");
  for (size_t i = 0; const ValueId id : graph.inputs) {
    values_[id].type.shape = inputs[i].value().type.shape;
    graph_.nodes.push_back(ConnectionNode(inputs[i++].id(), id, values_[id]));
  }
  std::ranges::move(graph.nodes, std::back_inserter(graph_.nodes));
  Terms outputs;
  for (const ValueId id : graph.outputs) outputs.emplace_back(*this, id);
  return outputs;
}

Term Builder::Internal(std::string op, const Terms& inputs, Term like,
                       std::shared_ptr<const Location> blamed) {
  const ValueId id = values_.Add({.type = like.value().type}, {.producer = location_});
  graph::Node& node =
      graph_.nodes.emplace_back(graph::Node{.op = std::move(op),
                                            .domain = "radeonml",
                                            .outputs = {id},
                                            .location = blamed ? std::move(blamed) : location_});
  for (const Term& input : inputs) node.inputs.push_back(input.id());
  return {*this, id};
}

Term Builder::Named(Term term, std::string name) {
  if (term.id() < first_value_ || !term.value().name.empty()) {
    const HostTensor* constant = term.Constant();
    term = constant ? Constant(*constant) : Apply("Identity", {&term, 1}, {}, 1).front();
  }
  term.value().name = std::move(name);
  return term;
}

void Builder::AssumeRank(Term term, int64_t rank) {
  constexpr std::string_view kBroadcasting =
      "Abs Add Cast Clip Div Exp Identity Log Max Min Mul Neg Pow Reciprocal Relu Sigmoid Sqrt Sub "
      "Tanh";
  const auto may_give_rank = [&](ValueId id) {
    return id != kNoValue && Term(*this, id).Rank().value_or(rank) == rank;
  };
  for (ValueId id = term.id(); !values_[id].type.shape;) {
    values_[id].type.shape.emplace(rank);
    const auto producer = std::ranges::lower_bound(
        graph_.nodes, id, {}, [](const Node& node) { return node.outputs.front(); });
    if (producer == graph_.nodes.end() || producer->outputs.front() != id ||
        !IsOneOf(producer->op, kBroadcasting) ||
        std::ranges::count_if(producer->inputs, may_give_rank) != 1) {
      return;
    }
    id = *std::ranges::find_if(producer->inputs, may_give_rank);
  }
}

std::vector<InputRecord> Builder::Records(std::span<const Term> terms,
                                          std::span<const std::string> labels) const {
  std::vector<ValueId> ids(terms.size());
  std::ranges::transform(terms, ids.begin(), &Term::id);
  return values_.Records(ids, labels);
}

CheckedModel Builder::Model(std::span<const Term> outputs) const {
  CheckedModel model{.graph = graph_};
  for (ValueId id = 0; id < values_.size(); ++id) {
    const Value& value = model.values.emplace_back(values_[id]);
    if (!value.name.empty()) model.names.emplace(value.name, id);
  }
  for (const Term& output : outputs) model.graph.outputs.push_back(output.id());
  return model;
}

}  // namespace radeonml::frontend
