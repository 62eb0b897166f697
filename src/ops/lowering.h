#pragma once

#include <functional>
#include <optional>
#include <span>
#include <unordered_map>
#include <utility>
#include <vector>

#include "base/named_error.h"
#include "graph/graph.h"
#include "ops/node.h"
#include "ops/precision.h"

namespace radeonml::ops {

/// The nodes of a model and of all its subgraphs, by their origins. The main graph's come first.
std::vector<const graph::Node*> AllNodes(const graph::CheckedModel& model);

/// Turns a checked model into tensors of the IR, for one set of input shapes.
///
/// It is a partial evaluator: constants and shapes are computed as it goes, branches are chosen,
/// and all else is left pending. Every tensor is in its type's carrier.
class Lowering final : private Surroundings {
 public:
  /// Gives the value of a tensor that depends on data, by running what is pending.
  using Reader = std::function<HostTensor(const Tensor&)>;
  /// See `Surroundings`. With only `read`, values are read as literals, loops are unrolled, and the
  /// host is not called.
  struct Driver {
    Reader read;
    std::function<std::vector<Expr>(const Tensor&)> read_values;
    std::function<std::unique_ptr<Repeater>()> start_loop;
    std::function<std::vector<Tensor>(HostCall)> call_host;
  };

  /// `run_number` is a uint32 scalar that differs from run to run.
  Lowering(const graph::CheckedModel& model, Driver driver, StringTable& strings,
           Tensor run_number);

  using Surroundings::complexes;

  /// Supplies an input of the graph, in place of its initializer if it has one.
  void Bind(graph::ValueId id, Value value) { values_[id] = std::move(value); }

  /// Lowers the nodes that `outputs` need. An error names its node.
  Values Lower(std::span<const graph::ValueId> outputs) {
    return LowerGraph(model_.graph, outputs);
  }

  /// The tensors that are still to be used. For the reader, which may keep them for later.
  std::vector<Tensor> LiveTensors() const;
  /// Nothing if that value has not been lowered yet, or is no longer needed.
  const std::optional<Value>& Peek(graph::ValueId id) const { return values_[id]; }
  /// The innermost node that is being lowered.
  Origin current() const { return current_; }

 private:
  const graph::Type& TypeOf(graph::ValueId id) const override { return model_.values[id].type; }
  bool IsUsed(graph::ValueId id) const override { return id != graph::kNoValue && uses_[id] > 0; }
  HostTensor Read(const Tensor& tensor) override { return driver_.read(tensor); }
  std::vector<Expr> ReadValues(const Tensor& tensor) override {
    return driver_.read_values ? driver_.read_values(tensor) : Literals(Read(tensor));
  }
  std::vector<Tensor> CallHost(HostCall call) override;
  std::unique_ptr<Repeater> StartLoop() override {
    return driver_.start_loop ? driver_.start_loop() : nullptr;
  }
  Values Call(const graph::Graph& graph, Values inputs) override;
  void CountStep() override;
  StringTable& strings() override { return strings_; }
  Draw NextDraw() override { return {run_number_, std::exchange(draws, draws + 1)}; }
  std::optional<Shape> ResultShape(const graph::Graph& graph, size_t result,
                                   Values inputs) override;
  void Repair(graph::RunRepair kind, std::string_view problem, std::string_view meaning) override;

  Values LowerGraph(const graph::Graph& graph, std::span<const graph::ValueId> outputs);
  std::vector<const graph::Node*> CountUses(const graph::Graph& graph,
                                            std::span<const graph::ValueId> outputs);
  void BindInputs(const graph::Graph& graph, Values inputs);
  void LowerNode(const graph::Node& node, const WideValues& wide);
  Values DryResults(const graph::Node& node, const Values& inputs);
  const Value& ValueOf(graph::ValueId id);
  void Release(graph::ValueId id);
  std::string DescribeError(const graph::Node& node, std::string_view cause) const;

  const graph::CheckedModel& model_;
  Driver driver_;
  StringTable& strings_;
  Tensor run_number_;
  Origin current_ = kNoOrigin;
  bool is_dry_ = false;  ///< Whether this lowers a subgraph only to learn its shapes.
  int64_t steps_ = 0;
  std::unordered_map<const graph::Node*, Origin> origins_;
  std::vector<std::optional<Value>> values_;
  std::vector<int> uses_;
};

/// Throws `cause` in the name of the node `origin`.
[[noreturn]] void FailInNode(const graph::CheckedModel& model, Origin origin, const Error& cause);
/// The error that it throws for that node.
Error ErrorInNode(const graph::CheckedModel& model, const graph::Node& node, const Error& cause);
/// Whether it throws that as a `NotFiniteError`.
inline bool RequiresFinite(const graph::Node& node) { return node.op == "RequireFinite"; }

}  // namespace radeonml::ops
