#include "runtime/model.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "base/error.h"

namespace radeonml::runtime {
namespace {

[[noreturn]] void FailToFind(std::string_view role, PortName name,
                             std::span<const char* const> names) {
  const std::string known =
      names.empty() ? fmt::format("it has no {}s", role)
                    : fmt::format(R"(its {}s are "{}")", role, fmt::join(names, R"(", ")"));
  if (name) Fail(Status::kBadParameter, R"(the model has no {} "{}": {})", role, *name, known);
  Fail(Status::kBadParameter, "a NULL name means a model's only {}, but {}", role, known);
}

/// Lets go of a run's buffers however it ends, so that a released tensor's memory is freed.
class BufferRelease {
 public:
  explicit BufferRelease(std::vector<DeviceTensor>& tensors) : tensors_(tensors) {}
  BufferRelease(const BufferRelease&) = delete;
  BufferRelease& operator=(const BufferRelease&) = delete;
  ~BufferRelease() {
    for (DeviceTensor& tensor : tensors_) tensor.buffer.reset();
  }

 private:
  std::vector<DeviceTensor>& tensors_;
};

}  // namespace

std::vector<const char*> OutputNames(const import::CheckedModel& model) {
  std::vector<const char*> names;
  names.reserve(model.graph.outputs.size());
  for (const import::ValueId id : model.graph.outputs) {
    names.push_back(model.values[id].name.c_str());
  }
  return names;
}

Model::Model(std::shared_ptr<Context> context, std::shared_ptr<const import::CheckedModel> checked)
    : context_(std::move(context)),
      checked_(std::move(checked)),
      hints_(*checked_),
      output_names_(OutputNames(*checked_)),
      executor_(context_, checked_) {
  for (const import::ValueId id : checked_->graph.inputs) inputs_.emplace_back(*checked_, id);
  for (const import::ValueId id : checked_->graph.outputs) {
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
  Fail(Status::kBadParameter, R"(the tensor for {} "{}" belongs to another context than the model)",
       role, name);
}

std::optional<AxisNames> Model::InputAxes(const ModelInput& input) const {
  if (!input.type().shape) return std::nullopt;
  const size_t rank = input.type().shape->size();
  if (const std::optional<AxisNames> implied = hints_.Of(input.id(), rank)) return implied;
  return input.stated_axes() ? input.stated_axes() : PlainAxisNames(rank);
}

std::optional<AxisNames> Model::OutputAxes(import::ValueId id, size_t rank) const {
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

void Model::SetInputShape(PortName name, DType dtype, const PartialDims& dims,
                          std::optional<AxisNames> axes) {
  FindInput(name).SetShape(dtype, dims, axes);
  signature_.reset();
}

void Model::BindInput(PortName name, const Tensor& tensor) {
  ModelInput& input = FindInput(name);
  RequireOwn(tensor, "input", input.name());
  if (input.Bind(tensor.data(), tensor.axes())) signature_.reset();
}

void Model::ResetInput(PortName name) {
  ModelInput& input = FindInput(name);
  input = ModelInput(*checked_, input.id());
  signature_.reset();
}

void Model::SelectOutputs(std::span<const char* const> names) {
  if (names.empty()) Fail(Status::kBadParameter, "a model needs at least one output");
  std::vector<const char*> own_names;
  std::vector<OutputSlot> slots;
  for (const std::string_view name : names) {
    const auto value = checked_->names.find(name);
    if (value == checked_->names.end()) {
      Fail(Status::kBadParameter, R"(the model has no value "{}")", name);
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
    const std::optional<Dims> dims =
        executor_.OutputDims(CurrentSignature()).at(&slot - outputs_.data());
    if (dims) port.type = WithDims(std::move(port.type), {dims->begin(), dims->end()});
  }
  if (port.type.shape) port.axes = OutputAxes(slot.id, port.type.shape->size());
  return port;
}

void Model::BindOutput(PortName name, const Tensor& tensor) {
  OutputSlot& slot = FindOutput(name);
  RequireOwn(tensor, "output", slot.name);
  const import::Type& type = checked_->values[slot.id].type;
  if (tensor.data().dtype != type.dtype) {
    Fail(Status::kBadParameter, R"(output "{}" is {}, but was given {}: the element types differ)",
         slot.name, Describe(type), Describe(tensor.data().dtype, tensor.data().dims));
  }
  slot.tensor = tensor.data();
  slot.requested = false;
}

void Model::RequestOutput(PortName name) {
  OutputSlot& slot = FindOutput(name);
  if (!std::exchange(slot.requested, true)) slot.tensor.buffer.reset();
}

Tensor Model::Result(PortName name) {
  const OutputSlot& slot = FindOutput(name);
  if (!slot.requested || !slot.tensor.buffer) {
    Fail(Status::kModelNotReady,
         R"(output "{}" has no result: call rmlRequestModelOutput, and then rmlInfer)", slot.name);
  }
  return {context_, slot.tensor, OutputAxes(slot.id, slot.tensor.dims.size())};
}

const Signature& Model::CurrentSignature() {
  if (!signature_) {
    Signature signature{.inputs = SignatureInputs(inputs_)};
    for (const OutputSlot& slot : outputs_) signature.outputs.push_back(slot.id);
    signature_ = std::move(signature);
  }
  return *signature_;
}

void Model::Prepare() { executor_.Prepare(CurrentSignature()); }

void Model::GatherTensors() {
  run_inputs_.resize(CurrentSignature().inputs.size());
  for (auto argument = run_inputs_.begin(); const ModelInput& input : inputs_) {
    if (input.is_fed()) *argument++ = input.RequireTensor();
  }
  run_outputs_.resize(outputs_.size());
  for (size_t i = 0; i < outputs_.size(); ++i) {
    OutputSlot& slot = outputs_[i];
    if (slot.requested) {
      slot.tensor.buffer.reset();  // The executor uses it again if nobody else holds it.
      continue;
    }
    if (!slot.tensor.buffer) {
      Fail(Status::kModelNotReady, R"(output "{}" has no tensor)", slot.name);
    }
    const auto twin = std::ranges::find(run_outputs_, slot.tensor.buffer, &DeviceTensor::buffer);
    if (twin != run_outputs_.end()) {
      Fail(Status::kBadParameter, R"(outputs "{}" and "{}" are bound to one tensor)",
           outputs_[twin - run_outputs_.begin()].name, slot.name);
    }
    run_outputs_[i] = slot.tensor;
  }
}

void Model::Infer(std::vector<double>* step_seconds) {
  const BufferRelease inputs_release(run_inputs_);
  const BufferRelease outputs_release(run_outputs_);
  GatherTensors();
  executor_.Run(*signature_, run_inputs_, run_outputs_, step_seconds);
  for (size_t i = 0; i < outputs_.size(); ++i) {
    if (outputs_[i].requested) outputs_[i].tensor = run_outputs_[i];
  }
}

PlanSummary Model::Summarize() { return executor_.Summarize(CurrentSignature()); }

size_t Model::DeviceBytes() {
  Prepare();
  const PlanSummary summary = Summarize();
  return summary.constant_bytes + summary.scratch_bytes;
}

}  // namespace radeonml::runtime
