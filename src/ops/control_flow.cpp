// If, Loop and Scan. The lowering takes the branch, and has the body repeated (see iterations.h).
// Only a condition that depends on data waits for the device.

#include <algorithm>
#include <array>
#include <functional>
#include <optional>
#include <set>
#include <span>
#include <utility>

#include "ops/iterations.h"
#include "ops/pieces.h"
#include "ops/registry.h"

namespace radeonml::ops {
namespace {

bool IsTrue(const Node& node, const Value& condition) {
  const Tensor& flag = condition.tensor();
  node.Require(!flag.IsNull() && flag.shape().Count() == 1, "a condition must be one bool");
  return Holds(Cast(node.HostValues(flag).front(), DType::kBool));
}

Values IfThenElse(const Node& node) {
  return node.Call(IsTrue(node, node.InputValue(0)) ? "then_branch" : "else_branch", {});
}

const graph::Graph& BodyOf(const Node& node) { return *node.Get<graph::Subgraph>("body"); }

/// Whether a graph has values that the host keeps track of one by one.
bool NeedsUnrolling(const Node& node, const graph::Graph& graph) {
  const auto any_is_tracked = [&](const std::vector<graph::ValueId>& ids) {
    return std::ranges::any_of(ids, [&](graph::ValueId id) {
      if (id == graph::kNoValue) return false;
      const graph::Type& type = node.surroundings().TypeOf(id);
      return type.kind != graph::Type::Kind::kTensor || type.dtype == DType::kString ||
             type.dtype == DType::kComplex128;
    });
  };
  const auto needs_it = [&](const graph::Node& inner) {
    return any_is_tracked(inner.inputs) || any_is_tracked(inner.outputs) ||
           std::ranges::any_of(SubgraphsOf(inner), [&](const graph::Graph* subgraph) {
             return NeedsUnrolling(node, *subgraph);
           });
  };
  return any_is_tracked(graph.inputs) || any_is_tracked(graph.outputs) ||
         std::ranges::any_of(graph.nodes, needs_it);
}

constexpr auto kRandomOperators =
    std::to_array<std::string_view>({"Bernoulli", "Dropout", "Multinomial", "RandomNormal",
                                     "RandomNormalLike", "RandomUniform", "RandomUniformLike"});

/// Whether a Loop's body may give another condition in a later trip than in this one.
bool ConditionMayChange(const graph::Graph& body) {
  std::set<graph::ValueId> changing(body.inputs.begin(), body.inputs.end());
  changing.erase(body.inputs.at(1));
  for (const graph::Node& node : body.nodes) {
    const bool may_draw =
        std::ranges::count(kRandomOperators, node.op) > 0 || !SubgraphsOf(node).empty();
    if (may_draw || std::ranges::any_of(node.inputs,
                                        [&](graph::ValueId id) { return changing.contains(id); })) {
      changing.insert(node.outputs.begin(), node.outputs.end());
    }
  }
  return changing.contains(body.outputs.at(0));
}

/// The trips of a node's body. The node's outputs are the last states, and then the scan outputs. A
/// Loop's body has its condition before those, as a state that is no output.
class Trips {
 public:
  Trips(const Node& node, const Values& states, int hidden_states, const std::optional<Size>& most,
        bool must_unroll = false)
      : node_(node),
        hidden_(hidden_states),
        state_count_(static_cast<int>(states.size()) - hidden_),
        iterations_(node, states, most, must_unroll || NeedsUnrolling(node, BodyOf(node))) {
    node.Require(state_count_ <= node.OutputCount(), "there are {} states and {} outputs",
                 state_count_, node.OutputCount());
  }

  const Iterations* operator->() const { return &iterations_; }
  int scan_count() const { return node_.OutputCount() - state_count_; }
  Values LastStates() const {
    return {iterations_.states().begin() + hidden_, iterations_.states().end()};
  }

  void Run(Values arguments) {
    Values results = node_.Call("body", std::move(arguments));
    node_.Require(std::ssize(results) >= hidden_, "the body gives no condition");
    node_.Require(std::ssize(results) - hidden_ == node_.OutputCount(),
                  "the body has {} results for {} outputs", results.size() - hidden_,
                  node_.OutputCount());
    for (int output = state_count_; output < node_.OutputCount(); ++output) {
      Value& piece = results[hidden_ + output];
      node_.Require(!piece.tensor().IsNull(), "a scan output must be a tensor");
      if (!node_.WantsOutput(output)) piece = {};
    }
    iterations_.Add(results);
  }

  /// `length` is the count of trips. If it is 0, the shape of a piece is the one that the body
  /// would give for `first_arguments`.
  Tensor ScanOutput(int which, int64_t axis, bool reversed, const Size& length,
                    const std::function<Values()>& first_arguments) const {
    const int output = state_count_ + which;
    if (!node_.WantsOutput(output)) return {};
    if (length == 0) return Empty(output, axis, first_arguments());
    const Tensor stacked = iterations_.Stacked(which, length);
    const int new_axis = node_.Axis(axis, stacked.Rank());
    return Map(stacked.shape().From(1).Inserted(new_axis, length), [&](const Index& at) {
      const Expr trip = reversed ? length - 1 - at[new_axis] : at[new_axis];
      return stacked[at.Without(new_axis).Inserted(0, trip)];
    });
  }

 private:
  Tensor Empty(int output, int64_t axis, Values arguments) const {
    const std::optional<Shape> piece =
        node_.ResultShape("body", hidden_ + output, std::move(arguments));
    const Shape shape = piece ? piece->Inserted(node_.Axis(axis, piece->Rank() + 1), 0) : Shape{0};
    return FromElements(CarrierOf(node_.OutputType(output).dtype), shape, {});
  }

  const Node& node_;
  int hidden_;
  int state_count_;
  Iterations iterations_;
};

/// One element, in the rank that the body declares for that input.
Tensor BodyScalar(const Node& node, int input, const Expr& value, int undeclared_rank) {
  const graph::Type& type = node.SubgraphInputType("body", input);
  const size_t rank = type.shape ? type.shape->size() : undeclared_rank;
  return FromElements(type.dtype, Shape(rank, Size(1)), {value});
}

/// The specification ignores the body's condition where the node has no `cond`. Exporters write a
/// `break` that way, and ONNX Runtime obeys it.
Values Loop(const Node& node) {
  const std::optional<Size> most =
      node.HasInput(0) ? std::optional(node.HostSize(0)) : std::nullopt;
  const bool starts =
      (!most || *most > 0) && (!node.HasInput(1) || IsTrue(node, node.InputValue(1)));
  const int rank = node.HasInput(1) ? node.Input(1).Rank() : 0;
  // As a constant, a condition that the body only passes on is never read again.
  Values states = {BodyScalar(node, 1, Bool(true), rank)};
  for (int i = 2; i < node.InputCount(); ++i) states.push_back(node.InputValue(i));

  Trips trips(node, states, 1, starts ? most : Size(0));
  const auto arguments = [&] {
    Values values = trips->states();
    values.front() = BodyScalar(node, 1, Bool(true), values.front().tensor().Rank());
    values.insert(values.begin(), BodyScalar(node, 0, trips->number(), 0));
    return values;
  };
  for (bool goes_on = starts; goes_on;) {
    trips.Run(arguments());
    goes_on = (!most || trips->count() < *most) && IsTrue(node, trips->states().front());
    const bool is_unbounded = !most || *most > Size::kLargestSymbolic;
    node.Require(!goes_on || !is_unbounded || ConditionMayChange(BodyOf(node)),
                 "the loop never ends: it has no trip count, and its condition stays true");
  }

  const bool is_counted = most && !node.HasInput(1) && *most == trips->count();
  const Size length = is_counted ? *most : Size::Opaque(trips->count());
  Values outputs = trips.LastStates();
  for (int i = 0; i < trips.scan_count(); ++i) {
    outputs.emplace_back(trips.ScanOutput(i, 0, false, length, arguments));
  }
  return outputs;
}

/// A list with an entry for each scan input or output, or else all zeros.
Dims PerScan(const Node& node, std::string_view attribute, int64_t count) {
  const Dims list = node.Get(attribute, Dims(count));
  node.Require(std::ssize(list) == count, "\"{}\" has {} entries, not {}", attribute, list.size(),
               count);
  return list;
}

/// Scans `inputs`, the states first, as opset 9 does.
Values ScanOnce(const Node& node, const Values& inputs, std::string_view input_directions) {
  const int64_t count = node.Int("num_scan_inputs");
  node.Require(count <= std::ssize(inputs), "it has fewer than {} inputs to scan", count);
  const std::span scanned = std::span(inputs).last(count);
  const Dims directions = PerScan(node, input_directions, count);
  Dims axes = PerScan(node, "scan_input_axes", count);
  Size length;
  for (int64_t i = 0; i < count; ++i) {
    const Tensor& x = scanned[i].tensor();
    axes[i] = node.Axis(axes[i], x.Rank());
    if (i == 0) length = x.shape()[axes[i]];
    node.Require(x.shape()[axes[i]] == length, "scan input {} has {} steps, and the first has {}",
                 i, x.shape()[axes[i]], length);
  }

  // Opset 8 scans each entry of its batch in turn, and holds their results meanwhile.
  Trips trips(node, {inputs.begin(), inputs.end() - count}, 0, length,
              /*must_unroll=*/node.version() < 9);
  const auto arguments = [&] {
    const Expr step = trips->number();
    Values values = trips->states();
    for (int64_t i = 0; i < count; ++i) {
      const Expr position = directions[i] == 0 ? step : length - 1 - step;
      values.emplace_back(PieceAt(scanned[i].tensor(), static_cast<int>(axes[i]), position));
    }
    return values;
  };
  while (trips->count() < length) trips.Run(arguments());

  const Dims output_axes = PerScan(node, "scan_output_axes", trips.scan_count());
  const Dims output_directions = PerScan(node, "scan_output_directions", trips.scan_count());
  Values outputs = trips.LastStates();
  for (int i = 0; i < trips.scan_count(); ++i) {
    outputs.emplace_back(
        trips.ScanOutput(i, output_axes[i], output_directions[i] != 0, length, arguments));
  }
  return outputs;
}

/// The first axis cut or padded with zeros.
Tensor WithLength(const Tensor& x, const Size& length) {
  return Map(x.shape().With(0, length),
             [&](const Index& at) { return If(at[0] < x.Dim(0), x[at], 0); });
}

/// Opset 8 has a batch axis before all others, and each of its entries a length of its own.
Values ScanBatch(const Node& node) {
  const int states = node.InputCount() - 1 - static_cast<int>(node.Int("num_scan_inputs"));
  const Tensor& last = node.Input(node.InputCount() - 1);
  node.Require(last.Rank() >= 2 && last.Dim(0) > 0, "a scan input needs a batch and a sequence");
  const Size& batch = last.Dim(0);
  const Shape lengths = node.HasInput(0) ? node.HostSizes(0) : Shape(batch.value(), last.Dim(1));
  node.Require(lengths.Rank() == batch, "there are {} lengths for a batch of {}", lengths.Rank(),
               batch);

  std::vector<std::vector<Tensor>> pieces(node.OutputCount());
  for (int64_t entry = 0; const Size& length : lengths) {
    node.Require(length >= 0 && length <= last.Dim(1), "a length of {} is not from 0 to {}", length,
                 last.Dim(1));
    Values inputs;
    for (int i = 1; i < node.InputCount(); ++i) {
      const Tensor& x = node.Input(i);
      const int shared = i > states ? 2 : 1;
      node.Require(
          x.Rank() >= shared && x.shape().Slice(0, shared) == last.shape().Slice(0, shared),
          "input {} has another batch or sequence than the last", i);
      const Tensor own = PieceAt(x, 0, StepNumber(entry));
      inputs.emplace_back(i > states ? WithLength(own, length) : own);
    }
    for (int i = 0; const Value& output : ScanOnce(node, inputs, "directions")) {
      const Tensor& made = output.tensor();
      if (!made.IsNull()) pieces[i].push_back(i < states ? made : WithLength(made, last.Dim(1)));
      ++i;
    }
    ++entry;
  }
  Values outputs;
  for (std::vector<Tensor>& some : pieces) {
    outputs.emplace_back(some.empty() ? Tensor() : Stacked(node, std::move(some), 0, batch));
  }
  return outputs;
}

Values Scan(const Node& node) {
  if (node.version() < 9) return ScanBatch(node);
  return ScanOnce(node, node.InputValues(), "scan_input_directions");
}

}  // namespace

Family ControlFlowOperators() { return {{"If", IfThenElse}, {"Loop", Loop}, {"Scan", Scan}}; }

}  // namespace radeonml::ops
