#include "ops/lowering.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "base/cancellation.h"
#include "base/log.h"
#include "graph/text.h"
#include "ir/interpreter.h"
#include "ir/traverse.h"
#include "ops/common.h"
#include "ops/registry.h"

namespace radeonml::ops {
namespace {

std::string SourceLineOf(const graph::Node& node) {
  const std::string& line = node.location->source_line;
  return line.empty() ? "" : "\n  at " + Escape(line);
}

// A *dry run* lowers the body of a loop of no trips, only to learn the shapes of its results. Such
// a body need not be able to run, so its errors are not reported, and a value that fails is none.

/// A body that never runs may hold a loop that would never end.
constexpr int kMostReads = 16;

bool MayRaise(const Tensor& tensor) {
  return std::ranges::any_of(Reachable({&tensor, 1}, [](const Tensor&) { return false; }),
                             [](const Tensor& x) { return x->IsMap() && Raises(x->body); });
}

std::optional<Values> Attempt(const std::function<Values(Values)>& lower, const Values& inputs) {
  try {
    return lower(inputs);
  } catch (const NamedError&) {
    throw;  // It came from the device, so it belongs to a node that does run.
  } catch (const Error& error) {
    if (error.status() == Status::kCancelled) throw;
    return std::nullopt;
  }
}

/// Whether the load-time check has inferred every size of a tensor.
bool IsFixed(const graph::Type& type) {
  return type.kind == graph::Type::Kind::kTensor && type.shape &&
         std::ranges::all_of(*type.shape,
                             [](const graph::Dim& dim) { return dim.size.has_value(); });
}

/// Has 0 for each size that was not inferred. Nothing if the rank was not.
std::optional<Shape> KnownShape(const graph::Type& type) {
  if (!type.shape) return std::nullopt;
  Shape shape;
  for (const graph::Dim& dim : *type.shape) shape.emplace_back(dim.size.value_or(0));
  return shape;
}

/// Reads a few values, and only those that cannot report a bad index. Refuses the rest.
Lowering::Reader DryReader(Lowering::Reader read) {
  return [read = std::move(read), count = 0](const Tensor& tensor) mutable {
    if (++count > kMostReads || MayRaise(tensor)) {
      Fail(Status::kUnsupportedData, "a dry run cannot read this value");
    }
    return read(tensor);
  };
}

/// The results of a node, or no results if it refuses its inputs.
Values TryDry(const std::function<Values(Values)>& lower, const Values& inputs) {
  if (std::optional<Values> results = Attempt(lower, inputs)) return std::move(*results);
  // A loop over an empty axis has no trips, and its body cannot index it. Retry with a size of 1.
  Values lent = inputs;
  bool has_changed = false;
  for (Value& input : lent) {
    const Tensor& x = input.tensor();
    if (x.IsNull() || !x.IsEmpty()) continue;
    Shape shape = x.shape();
    *std::ranges::find(shape, Size(0)) = 1;
    input = Zeros(x.dtype(), shape);
    has_changed = true;
  }
  return has_changed ? Attempt(lower, lent).value_or(Values()) : Values();
}

}  // namespace

std::vector<const graph::Node*> AllNodes(const graph::CheckedModel& model) {
  std::vector<const graph::Node*> nodes;
  const auto add = [&](const graph::Graph& graph) {
    for (const graph::Node& node : graph.nodes) nodes.push_back(&node);
  };
  add(model.graph);
  for (size_t next = 0; next < nodes.size();) {
    for (const graph::Graph* graph : SubgraphsOf(*nodes[next++])) add(*graph);
  }
  return nodes;
}

Lowering::Lowering(const graph::CheckedModel& model, Driver driver, StringTable& strings,
                   Tensor run_number)
    : model_(model),
      driver_(std::move(driver)),
      strings_(strings),
      run_number_(std::move(run_number)),
      values_(model.values.size()),
      uses_(values_.size()) {
  for (Origin origin = 0; const graph::Node* node : AllNodes(model)) origins_[node] = origin++;
}

void Lowering::BindInputs(const graph::Graph& graph, Values inputs) {
  if (inputs.size() != graph.inputs.size()) {
    Fail(Status::kBadModel, "the subgraph has {} inputs, and is given {}", graph.inputs.size(),
         inputs.size());
  }
  for (size_t i = 0; i < inputs.size(); ++i) Bind(graph.inputs[i], std::move(inputs[i]));
}

Values Lowering::Call(const graph::Graph& graph, Values inputs) {
  BindInputs(graph, std::move(inputs));
  Values results = LowerGraph(graph, graph.outputs);
  for (const graph::ValueId output : graph.outputs) Release(output);
  return results;
}

std::optional<Shape> Lowering::ResultShape(const graph::Graph& graph, size_t result,
                                           Values inputs) {
  const graph::ValueId output = graph.outputs.at(result);
  const graph::Type& type = TypeOf(output);
  if (IsFixed(type)) return KnownShape(type);
  // In a copy, nothing that the subgraph makes counts as live when the device runs.
  Lowering dry = *this;
  dry.is_dry_ = true;
  dry.driver_ = {DryReader(driver_.read)};
  dry.BindInputs(graph, std::move(inputs));
  const Tensor made = dry.LowerGraph(graph, {&output, 1}).front().tensor();
  steps_ = dry.steps_;
  return made.IsNull() ? KnownShape(type) : made.shape();
}

std::vector<Tensor> Lowering::CallHost(HostCall call) {
  if (is_dry_) return call.blanks;
  if (!driver_.call_host) Fail(Status::kUnsupportedData, "its result is known only in a run");
  return driver_.call_host(std::move(call));
}

void Lowering::CountStep() {
  // Each takes the host some time and memory, unlike a trip of a loop that is repeated.
  constexpr int64_t kMostSteps = 100'000;
  ThrowIfCancelled();
  if (++steps_ > kMostSteps) {
    Fail(Status::kUnsupportedData,
         "it has to be unrolled, as all loops with sequences or strings are, and one run may "
         "unroll at most {} steps",
         kMostSteps);
  }
}

void Lowering::Repair(graph::RunRepair kind, std::string_view problem, std::string_view meaning) {
  if (model_.run_repairs.strict()) Fail(Status::kBadParameter, "{}", problem);
  if (!model_.run_repairs.IsFirst(kind)) return;
  const graph::Node& node = *AllNodes(model_).at(current_);
  Warn(fmt::format("{}: {}; {}", Describe(*node.location), problem, meaning));
}

Values Lowering::LowerGraph(const graph::Graph& graph, std::span<const graph::ValueId> outputs) {
  const std::vector<const graph::Node*> needed = CountUses(graph, outputs);
  const WideValues wide(model_, needed, outputs);
  for (const graph::Node* node : needed) {
    ThrowIfCancelled();
    try {
      LowerNode(*node, wide);
    } catch (const NamedError&) {
      throw;
    } catch (const NodeError& error) {
      FailInNode(model_, error.origin(), error);
    } catch (const Error& error) {
      throw NamedError({error.status(), DescribeError(*node, error.what())});
    }
  }
  Values results;
  for (const graph::ValueId output : outputs) results.push_back(ValueOf(output));
  return results;
}

std::vector<Tensor> Lowering::LiveTensors() const {
  std::vector<Tensor> live = {complexes.tensor()};
  for (size_t id = 0; id < values_.size(); ++id) {
    if (uses_[id] > 0 && values_[id]) values_[id]->AddTensorsTo(live);
  }
  for (const Values* values : kept) {
    for (const Value& value : *values) value.AddTensorsTo(live);
  }
  return live;
}

const Value& Lowering::ValueOf(graph::ValueId id) {
  std::optional<Value>& value = values_[id];
  if (!value) {
    Expect(model_.values[id].constant.has_value(), "a value to be defined before its use");
    value = Carried(*model_.values[id].constant, strings_, complexes);
  }
  return *value;
}

void Lowering::Release(graph::ValueId id) {
  if (--uses_[id] == 0) values_[id].reset();
}

/// Returns the nodes that are needed, in order.
std::vector<const graph::Node*> Lowering::CountUses(const graph::Graph& graph,
                                                    std::span<const graph::ValueId> outputs) {
  for (const graph::ValueId output : outputs) ++uses_[output];
  std::vector<const graph::Node*> needed;
  for (const graph::Node& node : graph.nodes | std::views::reverse) {
    if (std::ranges::none_of(node.outputs, [&](graph::ValueId id) { return IsUsed(id); })) continue;
    needed.push_back(&node);
    for (const graph::ValueId id : ReadBy(node)) ++uses_[id];
  }
  std::ranges::reverse(needed);
  return needed;
}

void Lowering::LowerNode(const graph::Node& node, const WideValues& wide) {
  Values inputs;
  inputs.reserve(node.inputs.size());
  for (const graph::ValueId input : node.inputs) {
    inputs.push_back(input == graph::kNoValue ? Value() : ValueOf(input));
  }
  const bool is_wide = !is_dry_ && wide.Concern(node);
  if (is_wide) inputs = wide.Inputs(node, std::move(inputs));
  // A Cast from float16 to float16 must not round a wide value.
  const Operator* lower =
      FindOperator(node.domain, is_wide && IsIdleCast(model_, node) ? "Identity" : node.op);
  Expect(lower != nullptr, "a lowering for every node of a checked model");
  const Origin origin = origins_.at(&node);
  const Origin outer = std::exchange(current_, origin);
  Values results =
      is_dry_ ? DryResults(node, inputs) : (*lower)(Node(node, origin, std::move(inputs), *this));
  current_ = outer;

  for (size_t i = 0; i < node.outputs.size(); ++i) {
    const graph::ValueId output = node.outputs[i];
    if (!IsUsed(output)) continue;
    Expect(i < results.size(), "an operator to give each of its outputs");
    const graph::Type& type = TypeOf(output);
    if (is_wide) results[i] = wide.Result(output, results[i].tensor());
    const Tensor& result = results[i].tensor();
    Expect(is_dry_ || type.kind != graph::Type::Kind::kTensor || is_wide ||
               (!result.IsNull() && result.dtype() == CarrierOf(type.dtype)),
           "an output of the inferred type");
    std::vector<Tensor> tensors;
    results[i].AddTensorsTo(tensors);
    for (const Tensor& tensor : tensors) tensor.Attribute(origin);
    values_[output] = std::move(results[i]);
  }
  for (const graph::ValueId id : ReadBy(node)) Release(id);
}

Values Lowering::DryResults(const graph::Node& node, const Values& inputs) {
  bool has_inputs = true;
  for (size_t i = 0; const graph::ValueId id : node.inputs) {
    const bool is_none = inputs[i++].kind() == Value::Kind::kNone;
    has_inputs &=
        !is_none || id == graph::kNoValue || TypeOf(id).kind == graph::Type::Kind::kOptional;
  }
  const auto lower = [&, origin = current_](Values given) {
    return (*FindOperator(node.domain, node.op))(Node(node, origin, std::move(given), *this));
  };
  Values results = has_inputs ? TryDry(lower, inputs) : Values();
  results.resize(node.outputs.size());
  for (size_t i = 0; const graph::ValueId id : node.outputs) {
    Value& result = results[i++];
    if (result.kind() != Value::Kind::kNone || !IsUsed(id) || !IsFixed(TypeOf(id))) continue;
    result = Zeros(CarrierOf(TypeOf(id).dtype), *KnownShape(TypeOf(id)));
  }
  return results;
}

std::string Lowering::DescribeError(const graph::Node& node, std::string_view cause) const {
  std::string text = fmt::format("{}: {}", Describe(*node.location), cause);
  for (const graph::ValueId input : node.inputs) {
    if (input == graph::kNoValue || !values_[input]) continue;
    const Value& value = *values_[input];
    const graph::Type& type = TypeOf(input);
    const bool is_plain = type.kind == graph::Type::Kind::kTensor && !value.tensor().IsNull();
    text += fmt::format(
        "\n  {:?}  {}", model_.values[input].name,
        is_plain ? Describe(type.dtype, value.tensor().shape().hints()) : Describe(type));
  }
  return text + SourceLineOf(node);
}

void FailInNode(const graph::CheckedModel& model, Origin origin, const Error& cause) {
  if (origin == kNoOrigin) throw NamedError(cause);
  const graph::Node& node = *AllNodes(model).at(origin);
  if (RequiresFinite(node)) throw NotFiniteError(ErrorInNode(model, node, cause));
  throw NamedError(ErrorInNode(model, node, cause));
}

Error ErrorInNode(const graph::CheckedModel& model, const graph::Node& node, const Error& cause) {
  if (RequiresFinite(node)) {
    constexpr std::string_view kCause =
        "the network's result has NaN or an infinity. If float16 overflowed, "
        "RML_CONTEXT_FLOAT32_OPERANDS computes it in float32";
    return {Status::kUnsupportedData, fmt::format("{}: {}", Describe(*node.location), kCause)};
  }
  std::string text = fmt::format("{}: {}", Describe(*node.location), cause.what());
  for (const graph::ValueId id : node.inputs) {
    if (id == graph::kNoValue) continue;
    text += fmt::format("\n  {:?}  {}", model.values[id].name, Describe(model.values[id].type));
  }
  return {cause.status(), text + SourceLineOf(node)};
}

}  // namespace radeonml::ops
