#include "session/model.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "base/error.h"

namespace radeonml::session {
namespace {

[[noreturn]] void FailToFind(std::string_view role, PortName name,
                             std::span<const char* const> names) {
  const std::string known = names.empty()
                                ? fmt::format("it has no {}s", role)
                                : fmt::format("its {}s are {:?}", role, fmt::join(names, ", "));
  if (name) Fail(Status::kBadParameter, "the model has no {} {:?}: {}", role, *name, known);
  Fail(Status::kBadParameter, "a NULL name means a model's only {}, but {}", role, known);
}

/// Lets go of a run's buffers however it ends, so that a released tensor's memory is freed.
class BufferRelease {
 public:
  BufferRelease(std::vector<DeviceTensor>& inputs, std::vector<DeviceValue>& outputs)
      : inputs_(inputs), outputs_(outputs) {}
  BufferRelease(const BufferRelease&) = delete;
  BufferRelease& operator=(const BufferRelease&) = delete;
  ~BufferRelease() {
    std::ranges::for_each(inputs_, runtime::ReleaseElements);
    for (DeviceValue& output : outputs_) output.ForEach(runtime::ReleaseElements);
  }

 private:
  std::vector<DeviceTensor>& inputs_;
  std::vector<DeviceValue>& outputs_;
};

}  // namespace

std::vector<const char*> OutputNames(const graph::CheckedModel& model) {
  std::vector<const char*> names;
  names.reserve(model.graph.outputs.size());
  for (const graph::ValueId id : model.graph.outputs) {
    names.push_back(model.values[id].name.c_str());
  }
  return names;
}

Model::Model(std::shared_ptr<Context> context, std::shared_ptr<const graph::CheckedModel> checked)
    : context_(std::move(context)),
      checked_(std::move(checked)),
      hints_(*checked_),
      output_names_(OutputNames(*checked_)),
      session_(context_, checked_),
      commands_(context_->runtime()) {
  for (const graph::ValueId id : checked_->graph.inputs) inputs_.emplace_back(*checked_, id);
  for (const graph::ValueId id : checked_->graph.outputs) {
    if (std::ranges::count(outputs_, id, &OutputSlot::id) > 0) continue;
    outputs_.push_back({checked_->values[id].name, id});
  }
}

ModelInput& Model::FindInput(PortName name) {
  const auto matches = [&](const ModelInput& input) {
    return name ? input.name() == *name : !input.has_initializer();
  };
  if (std::ranges::count_if(inputs_, matches) != 1) {
    FailToFind("input", name, InputNames(*checked_));
  }
  return *std::ranges::find_if(inputs_, matches);
}

Model::OutputSlot& Model::FindOutput(PortName name) {
  if (!name && outputs_.size() == 1) return outputs_.front();
  const auto found = std::ranges::find_if(outputs_, [&](auto& slot) { return slot.name == name; });
  if (found == outputs_.end()) FailToFind("output", name, output_names_);
  return *found;
}

void Model::RequireOwn(const Tensor& tensor, std::string_view role, std::string_view name) const {
  if (&tensor.context() == context_.get()) return;
  Fail(Status::kBadParameter, "the tensor for {} {:?} belongs to another context than the model",
       role, name);
}

std::optional<AxisNames> Model::InputAxes(const ModelInput& input) const {
  if (!input.type().shape) return std::nullopt;
  const size_t rank = input.type().shape->size();
  if (const std::optional<AxisNames> implied = hints_.Of(input.id(), rank)) return implied;
  return input.stated_axes() ? input.stated_axes() : PlainAxisNames(rank);
}

std::optional<AxisNames> Model::OutputAxes(graph::ValueId id, size_t rank) const {
  if (const std::optional<AxisNames> implied = hints_.Of(id, rank)) return implied;
  for (const ModelInput& input : inputs_) {
    const std::optional<AxisNames> axes = InputAxes(input);
    if (input.is_fed() && axes && RankOf(*axes) == rank) return axes;
  }
  return PlainAxisNames(rank);
}

Port Model::Input(PortName name) {
  const ModelInput& input = FindInput(name);
  return {input.name(), input.type(), InputAxes(input)};
}

template <typename Change>
void Model::ChangeInput(ModelInput& input, const Change& change) {
  const auto state = std::ranges::find(states_, &input, &State::input);
  if (state == states_.end()) {
    if (change(input)) signature_.reset();
    return;
  }
  change(state->start());
  state->Stop();
  signature_.reset();
}

void Model::SetInputShape(PortName name, DType dtype, const PartialDims& dims,
                          std::optional<AxisNames> axes) {
  ChangeInput(FindInput(name), [&](ModelInput& input) {
    input.SetShape(dtype, dims, axes);
    return true;
  });
}

void Model::BindInput(PortName name, const Tensor& tensor) {
  ModelInput& input = FindInput(name);
  RequireOwn(tensor, "input", input.name());
  ChangeInput(input, [&](ModelInput& bound) { return bound.Bind(tensor.value(), tensor.axes()); });
}

void Model::ResetInput(PortName name) {
  ChangeInput(FindInput(name), [&](ModelInput& input) {
    input = ModelInput(*checked_, input.id());
    return true;
  });
}

void Model::SelectOutputs(std::span<const char* const> names) {
  if (names.empty()) Fail(Status::kBadParameter, "a model needs at least one output");
  std::vector<const char*> own_names;
  std::vector<OutputSlot> slots;
  for (const std::string_view name : names) {
    const auto value = checked_->names.find(name);
    if (value == checked_->names.end()) {
      Fail(Status::kBadParameter, "the model has no value {:?}", name);
    }
    own_names.push_back(value->first.c_str());
    if (std::ranges::count(slots, name, &OutputSlot::name) > 0) continue;
    const auto old = std::ranges::find(outputs_, name, &OutputSlot::name);
    slots.push_back(old != outputs_.end() ? *old : OutputSlot{value->first, value->second});
  }
  output_names_ = std::move(own_names);
  outputs_ = std::move(slots);
  signature_.reset();
}

Port Model::Output(PortName name) {
  const OutputSlot& slot = FindOutput(name);
  Port port{slot.name, checked_->values[slot.id].type};
  const auto lacks_size = [](auto& input) { return input.is_fed() && !input.HasAllSizes(); };
  if (std::ranges::none_of(inputs_, lacks_size)) {
    const std::vector<graph::ValueId>& ids = CurrentSignature().outputs;
    const std::optional<Dims>& dims =
        OutputDims().at(std::ranges::find(ids, slot.id) - ids.begin());
    if (dims) port.type = WithDims(std::move(port.type), {dims->begin(), dims->end()});
  }
  if (port.type.shape) port.axes = OutputAxes(slot.id, port.type.shape->size());
  return port;
}

void Model::BindOutput(PortName name, const Tensor& tensor) {
  OutputSlot& slot = FindOutput(name);
  RequireOwn(tensor, "output", slot.name);
  const graph::Type& type = checked_->values[slot.id].type;
  if (type.kind != graph::Type::Kind::kTensor || type.dtype == DType::kString) {
    Fail(Status::kBadParameter,
         "output {:?} is {}, which only a run can make: use rmlRequestModelOutput", slot.name,
         Describe(type));
  }
  const DeviceValue& value = tensor.value();
  if (!value.is_tensor() || value.tensor().dtype != type.dtype) {
    Fail(Status::kBadParameter, "output {:?} is {}, but was given {}: the {} differ", slot.name,
         Describe(type), Describe(value), value.is_tensor() ? "element types" : "kinds");
  }
  if (!IsWanted(slot)) signature_.reset();
  slot.value = value;
  slot.is_filled = true;
  slot.requested = false;
}

void Model::RequestOutput(PortName name) {
  OutputSlot& slot = FindOutput(name);
  if (!IsWanted(slot)) signature_.reset();
  if (!std::exchange(slot.requested, true)) slot.Empty();
}

Tensor Model::Result(PortName name) {
  const OutputSlot& slot = FindOutput(name);
  if (!slot.requested || !slot.is_filled) {
    Fail(Status::kModelNotReady,
         "output {:?} has no result: call rmlRequestModelOutput, and then rmlInfer", slot.name);
  }
  if (!slot.value.is_tensor()) return {context_, slot.value};
  return {context_, slot.value, OutputAxes(slot.id, slot.value.tensor().dims.size())};
}

void Model::TieState(PortName output, PortName input) {
  ModelInput& tied = FindInput(input);
  if (std::ranges::count(states_, &tied, &State::input) > 0) {
    Fail(Status::kBadParameter, "input {:?} is tied to an output already", tied.name());
  }
  states_.emplace_back(*checked_, FindOutput(output).id, tied);
  signature_.reset();
}

void Model::ResetStates() {
  for (State& state : states_) {
    if (!state.has_started()) continue;
    signature_.reset();
    // At once, since commands that are run again and again never ask.
    if (state.Start(context_->device())) state_guard_.NoteMove();
  }
  if (!states_.empty()) state_guard_.Reset(context_->device());
}

std::vector<std::shared_ptr<device::Buffer>> Model::BoundBuffers() const {
  std::vector<std::shared_ptr<device::Buffer>> buffers;
  const auto add = [&](const DeviceTensor& tensor) {
    if (tensor.buffer) buffers.push_back(tensor.buffer);
  };
  for (const ModelInput& input : inputs_) {
    if (input.bound()) input.bound()->ForEach(add);
  }
  for (const OutputSlot& slot : outputs_) {
    if (!slot.requested) slot.value.ForEach(add);
  }
  return buffers;
}

void Model::AwaitSharers() {
  if (!context_->pending().HasThreads()) return;
  for (const auto& buffer : BoundBuffers()) context_->pending().AwaitThreads(buffer.get());
}

void Model::StartStates() {
  if (!states_.empty() && std::ranges::none_of(states_, &State::has_started)) {
    commands_.Reserve();  // For the guard's commands.
    state_guard_.Reset(context_->device());
  }
  for (State& state : states_) {
    if (state.has_started()) continue;
    signature_.reset();
    if (state.Start(context_->device())) state_guard_.NoteMove();
  }
}

bool Model::IsWanted(const OutputSlot& slot) const {
  return slot.requested || slot.is_filled ||
         std::ranges::count(states_, slot.id, &State::output) == 0;
}

const std::vector<std::optional<Dims>>& Model::OutputDims() {
  const Signature& signature = CurrentSignature();
  if (!output_dims_) output_dims_ = session_.OutputDims(signature);
  return *output_dims_;
}

const Signature& Model::CurrentSignature() {
  if (!signature_) {
    Signature signature{.inputs = SignatureInputs(*checked_, inputs_)};
    for (const State& state : states_) {
      signature.outputs.push_back(state.output());
      std::optional<size_t>& appended_to = signature.appended_to.emplace_back();
      const auto input =
          std::ranges::find(signature.inputs, state.input()->id(), &Signature::Input::value);
      if (!state.growth() || input == signature.inputs.end()) continue;
      input->growth = state.growth();
      appended_to = input - signature.inputs.begin();
    }
    output_dims_.reset();
    for (const OutputSlot& slot : outputs_) {
      if (IsWanted(slot)) signature.outputs.push_back(slot.id);
    }
    signature_ = std::move(signature);
  }
  return *signature_;
}

bool Model::RunsInPlace() {
  const auto stays = [&](const State& state) {
    return state.Keeps(OutputDims()[&state - states_.data()]);
  };
  const auto overwrites = [&](const OutputSlot& slot) {
    return slot.is_filled && !slot.requested &&
           std::ranges::any_of(inputs_, [&](const ModelInput& input) {
             return input.Overlaps(*slot.value.tensor().buffer);
           });
  };
  return std::ranges::any_of(states_, stays) || std::ranges::any_of(outputs_, overwrites);
}

void Model::Prepare() {
  context_->pending().Sweep();
  StartStates();
  session_.Prepare(CurrentSignature(), RunsInPlace(), commands_);
}

void Model::GatherInputs() {
  context_->pending().Sweep();
  StartStates();
  CurrentSignature();
  size_t count = 0;
  for (const ModelInput& input : inputs_) {
    if (!input.is_fed()) continue;
    input.RequireValue().ForEach([&](const DeviceTensor& tensor) {
      if (count == run_inputs_.size()) run_inputs_.emplace_back();
      run_inputs_[count++] = tensor;
      if (tensor.buffer) tensor.buffer->TakeContents();
    });
  }
  run_inputs_.resize(count);
}

void Model::GatherOutputs() {
  run_outputs_.resize(signature_->outputs.size());
  auto next = run_outputs_.begin();
  for (size_t i = 0; i < states_.size(); ++i)
    states_[i].Place(context_->device(), OutputDims()[i], *next++);
  for (OutputSlot& slot : outputs_) {
    if (!IsWanted(slot)) continue;
    DeviceValue& output = *next++;
    if (slot.requested) {
      slot.Empty();  // The session uses its buffers again if nobody else holds them.
      continue;
    }
    if (!slot.is_filled) Fail(Status::kModelNotReady, "output {:?} has no tensor", slot.name);
    for (const OutputSlot& earlier : std::span(outputs_.data(), &slot)) {
      if (earlier.requested || !earlier.is_filled) continue;
      if (!Overlap(*earlier.value.tensor().buffer, *slot.value.tensor().buffer)) continue;
      Fail(Status::kBadParameter, "outputs {:?} and {:?} are bound to one tensor", earlier.name,
           slot.name);
    }
    output = slot.value;
  }
}

void Model::KeepResults() {
  auto next = run_outputs_.begin() + std::ssize(states_);
  for (OutputSlot& slot : outputs_) {
    if (!IsWanted(slot)) continue;
    const DeviceValue& output = *next++;
    if (slot.requested) {
      slot.value = output;
      slot.is_filled = true;
    } else {
      output.tensor().buffer->GiveContents();
    }
  }
  for (size_t i = 0; i < states_.size(); ++i) {
    if (states_[i].Advance(run_outputs_[i])) signature_.reset();
  }
}

void Model::Run(const runtime::Destination& destination, std::vector<double>* step_seconds) {
  const BufferRelease release(run_inputs_, run_outputs_);
  GatherInputs();
  GatherOutputs();
  try {
    commands_.Execute(destination, [&] {
      if (!states_.empty()) state_guard_.Open(commands_, MovesStates());
      session_.Encode(*signature_, run_inputs_, run_outputs_, commands_, step_seconds);
      if (!states_.empty()) state_guard_.Close(commands_);
    });
    if (MovesStates()) state_guard_.NoteMove(commands_);
    KeepResults();
  } catch (...) {
    if (!states_.empty() && commands_.has_begun()) state_guard_.Spoil();
    throw;
  }
}

std::vector<KernelTime> Model::Profile() {
  StartStates();
  const Signature signature = CurrentSignature();  // A state may grow in the run.
  std::vector<double> seconds;
  Run({}, &seconds);
  return KernelTimes(session_.Summarize(signature), seconds);
}

bool Model::NeedsHost() {
  StartStates();
  return session_.NeedsHost(CurrentSignature(), RunsInPlace());
}

std::vector<Tensor> Model::InferValues(std::vector<graph::ValueId> ids) {
  std::vector<DeviceValue> values(ids.size());
  const BufferRelease release(run_inputs_, run_outputs_);
  GatherInputs();
  const Signature signature{.inputs = signature_->inputs, .outputs = std::move(ids)};
  commands_.Execute({}, [&] { session_.Encode(signature, run_inputs_, values, commands_); });
  std::vector<Tensor> tensors;
  tensors.reserve(values.size());
  for (const DeviceValue& value : values) tensors.emplace_back(context_, value);
  return tensors;
}

PlanSummary Model::Summarize() { return session_.Summarize(CurrentSignature()); }

size_t Model::DeviceBytes() {
  Prepare();
  const PlanSummary summary = Summarize();
  return summary.constant_bytes + summary.scratch_bytes;
}

}  // namespace radeonml::session
