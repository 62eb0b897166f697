#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "graph/graph.h"
#include "runtime/state_guard.h"
#include "session/context.h"
#include "session/layout_hint.h"
#include "session/model_inputs.h"
#include "session/profile.h"
#include "session/session.h"
#include "session/state.h"
#include "session/tensor.h"

namespace radeonml::session {

/// The declared outputs. The model owns the strings.
std::vector<const char*> OutputNames(const graph::CheckedModel& model);

/// What is known of an input or an output.
struct Port {
  std::string_view name;
  graph::Type type;
  std::optional<AxisNames> axes;  ///< None where the rank is unknown, or has no layout.
};

/// A session as callers see it: names, shapes and bound tensors. It serves one thread at a time,
/// and a call that throws leaves the bindings as they were. A run that fails once it has begun
/// spoils the states, and later ones are refused until those are reset.
class Model {
 public:
  Model(std::shared_ptr<Context> context, std::shared_ptr<const graph::CheckedModel> checked);

  Context& context() const { return *context_; }
  const graph::CheckedModel& checked() const { return *checked_; }

  Port Input(PortName name);
  void SetInputShape(PortName name, DType dtype, const PartialDims& dims,
                     std::optional<AxisNames> axes);
  void BindInput(PortName name, const Tensor& tensor);
  void ResetInput(PortName name);
  /// Throws unless every input has its sizes, and they agree.
  void RequireShapes() { CurrentSignature(); }

  /// In order. A model may declare one output twice.
  std::span<const char* const> output_names() const { return output_names_; }
  void SelectOutputs(std::span<const char* const> names);
  /// Exact once the inputs have their sizes, but for what data decides.
  Port Output(PortName name);
  void BindOutput(PortName name, const Tensor& tensor);
  /// Has each run make the value, which `Result` then gives.
  void RequestOutput(PortName name);
  Tensor Result(PortName name);

  /// Each run's output becomes the input of the next. Setting that input starts it again.
  void TieState(PortName output, PortName input);
  void ResetStates();

  /// The memory of the caller's that a run would use.
  std::vector<std::shared_ptr<device::Buffer>> BoundBuffers() const;
  /// Waits for other models' runs in threads, where they use any of it.
  void AwaitSharers();

  void Prepare();
  /// Allocates nothing on the device, unless a shape has changed since the last run. The
  /// destination must be blocking if the run `NeedsHost`. `step_seconds` is as for
  /// `Session::Encode`.
  void Run(const runtime::Destination& destination = {},
           std::vector<double>* step_seconds = nullptr);
  /// A blocking run, a kernel at a time.
  std::vector<KernelTime> Profile();
  /// Whether the host has a part in a run, beyond starting it.
  bool NeedsHost();
  /// One run for any values of the main graph. The outputs stay as they are.
  std::vector<Tensor> InferValues(std::vector<graph::ValueId> ids);
  PlanSummary Summarize();
  /// Of weights and scratch. It prepares the model.
  size_t DeviceBytes();

 private:
  struct OutputSlot {
    std::string_view name;
    graph::ValueId id = graph::kNoValue;
    bool requested = false;
    bool is_filled = false;  ///< Whether `value` has its elements.
    DeviceValue value;       ///< The caller's tensor or, where requested, the last run's result.

    void Empty() {
      value.ForEach(runtime::ReleaseElements);
      is_filled = false;
    }
  };

  ModelInput& FindInput(PortName name);
  OutputSlot& FindOutput(PortName name);
  void RequireOwn(const Tensor& tensor, std::string_view role, std::string_view name) const;
  const Signature& CurrentSignature();
  /// Applies `change` to an input or, if it is tied, to what it starts from.
  template <typename Change>
  void ChangeInput(ModelInput& input, const Change& change);
  void StartStates();
  bool MovesStates() const { return std::ranges::any_of(states_, &State::Moves); }
  /// A tied output needs no tensor of the caller's.
  bool IsWanted(const OutputSlot& slot) const;
  /// For each output of the current signature.
  const std::vector<std::optional<Dims>>& OutputDims();
  /// Whether an output will share its memory with an input.
  bool RunsInPlace();
  void GatherInputs();
  void GatherOutputs();
  void KeepResults();
  std::optional<AxisNames> InputAxes(const ModelInput& input) const;
  std::optional<AxisNames> OutputAxes(graph::ValueId id, size_t rank) const;

  std::shared_ptr<Context> context_;
  std::shared_ptr<const graph::CheckedModel> checked_;
  LayoutHints hints_;
  std::vector<ModelInput> inputs_;
  std::vector<const char*> output_names_;
  std::vector<OutputSlot> outputs_;  ///< One for each distinct name.
  std::vector<State> states_;
  runtime::StateGuard state_guard_;  ///< Of use once there are states, and they have started.
  /// Its outputs are those of the states, and then the slots that are wanted.
  std::optional<Signature> signature_;
  std::optional<std::vector<std::optional<Dims>>> output_dims_;  ///< For that signature.
  /// A run's arguments, kept for their capacity.
  std::vector<DeviceTensor> run_inputs_;
  std::vector<DeviceValue> run_outputs_;
  Session session_;
  runtime::CommandList commands_;
};

}  // namespace radeonml::session
