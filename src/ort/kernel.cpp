#include "ort/kernel.h"

#include <algorithm>
#include <span>
#include <utility>

namespace radeonml::ort {

Kernel::Kernel(std::shared_ptr<Memory> memory, Context context, rml_graph graph,
               Ort::ConstNode fused)
    : OrtNodeComputeInfo{.ort_version_supported = kApiVersion},
      memory_(std::move(memory)),
      context_(std::move(context)),
      model_(cli::ModelHandle::From(rmlCreateModelFromGraph, *context_, graph)) {
  std::vector<const char*> needed(Get<size_t>(rmlGetModelNumInputs, model_));
  Check(rmlGetModelInputNames(model_, needed.size(), needed.data()));
  for (size_t position = 0; const Ort::ConstValueInfo& input : fused.GetInputs()) {
    if (std::ranges::count(needed, input.GetName()) > 0)
      inputs_.push_back({input.GetName(), position});
    ++position;
  }
  for (const Ort::ConstValueInfo& output : fused.GetOutputs())
    outputs_.push_back({output.GetName(), outputs_.size()});

  CreateState = [](OrtNodeComputeInfo*, OrtNodeComputeContext*,
                   void** state) noexcept -> OrtStatus* {
    *state = nullptr;
    return nullptr;
  };
  ReleaseState = [](OrtNodeComputeInfo*, void*) noexcept {};
  Compute = [](OrtNodeComputeInfo* self, void*, OrtKernelContext* given) noexcept {
    return Guard([&] {
      Ort::KernelContext call(given);
      static_cast<Kernel*>(self)->Run(call);
    });
  };
}

void Kernel::Run(Ort::KernelContext& call) {
  const std::scoped_lock lock(mutex_);
  for (Port& port : inputs_)
    Check(rmlSetModelInput(model_, port.name.c_str(), *Input(port, call.GetInput(port.position))));
  std::vector<const Port*> requested;
  for (const Port& port : outputs_) {
    if (BindOutput(port, call)) continue;
    Check(rmlRequestModelOutput(model_, port.name.c_str()));
    requested.push_back(&port);
  }
  Check(rmlInfer(model_));
  for (const Port* port : requested) TakeOutput(*port, call);
}

Tensor Kernel::Input(Port& port, Ort::ConstValue value) const {
  const View view(value);
  if (view.type != RML_ELEMENT_STRING) {
    if (IsOurs(value)) return memory_->OnDevice(context_, view, Memory::Use::kRead);
    if (!port.staged || port.staged_dims != view.dims) port.staged = Allocate(context_, view);
    port.staged_dims = view.dims;
    Check(rmlWriteTensor(*port.staged, view.bytes.data(), view.bytes.size()));
    return port.staged;
  }
  const std::vector<std::string> strings = StringsOf(value);
  std::vector<const char*> texts;
  std::vector<size_t> lengths;
  for (const std::string& string : strings) {
    texts.push_back(string.data());
    lengths.push_back(string.size());
  }
  return std::make_shared<cli::TensorHandle>(
      cli::TensorHandle::From(rmlCreateStringTensor, *context_, view.dims.size(), view.dims.data(),
                              texts.data(), lengths.data()));
}

bool Kernel::BindOutput(const Port& port, Ort::KernelContext& call) const {
  const auto info = Get<rml_value_info>(rmlGetModelOutputInfoEx, model_, port.name.c_str());
  if (info.element_type == RML_ELEMENT_STRING || info.rank == RML_UNKNOWN) return false;
  const std::span dims(info.dims, info.rank);
  if (std::ranges::count(dims, RML_UNKNOWN) > 0) return false;
  const Ort::ConstValue value(call.GetOutput(port.position, dims.data(), dims.size()));
  if (!IsOurs(value)) return false;
  const View view(value);
  Check(rmlSetModelOutput(model_, port.name.c_str(),
                          *memory_->OnDevice(context_, view, Memory::Use::kOverwrite)));
  return true;
}

void Kernel::TakeOutput(const Port& port, Ort::KernelContext& call) const {
  const Tensor result = std::make_shared<cli::TensorHandle>(
      cli::TensorHandle::From(rmlGetModelOutput, model_, port.name.c_str()));
  const auto info = Get<rml_value_info>(rmlGetTensorInfoEx, *result);
  const Ort::UnownedValue value = call.GetOutput(port.position, info.dims, info.rank);
  if (const View view{Ort::ConstValue(value)}; view.type != RML_ELEMENT_STRING) {
    if (IsOurs(value)) return memory_->Adopt(context_, view, result);
    return Check(rmlReadTensor(*result, view.bytes.data(), view.bytes.size()));
  }
  for (size_t i = 0, count = value.GetTensorTypeAndShapeInfo().GetElementCount(); i < count; ++i) {
    const char* text = nullptr;
    size_t length = 0;
    Check(rmlGetTensorString(*result, i, &text, &length));
    SetString(value, i, {text, length});
  }
}

}  // namespace radeonml::ort
