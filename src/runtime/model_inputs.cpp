#include "runtime/model_inputs.h"

#include <algorithm>
#include <map>
#include <utility>

#include "base/error.h"

namespace radeonml::runtime {
namespace {

using import::Dim;
using import::Type;

/// Why a tensor of this type and shape does not fit a declared type, if it does not.
std::optional<std::string> Misfit(const Type& declared, DType dtype, const PartialDims& dims) {
  if (declared.kind != Type::Kind::kTensor) return "it is not a tensor";
  if (dtype != declared.dtype) return "the element types differ";
  if (!declared.shape) return std::nullopt;
  if (dims.size() != declared.shape->size()) {
    return fmt::format("the rank is {}, not {}", dims.size(), declared.shape->size());
  }
  for (size_t axis = 0; axis < dims.size(); ++axis) {
    const std::optional<int64_t> fixed = (*declared.shape)[axis].size;
    if (fixed && dims[axis] && fixed != dims[axis]) {
      return fmt::format("axis {} is {}, not {}", axis, *dims[axis], *fixed);
    }
  }
  return std::nullopt;
}

void CheckNamedDims(std::span<const ModelInput> inputs) {
  struct Use {
    const ModelInput* input;
    size_t axis;
    int64_t size;
  };
  std::map<std::string_view, Use> first_uses;
  for (const ModelInput& input : inputs) {
    if (!input.is_fed()) continue;
    const std::vector<Dim>& shape = *input.type().shape;
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      if (shape[axis].name.empty()) continue;
      const Use use{&input, axis, *shape[axis].size};
      const Use& first = first_uses.try_emplace(shape[axis].name, use).first->second;
      if (first.size == use.size) continue;
      Fail(Status::kBadParameter,
           R"(dimension "{}" is {} at axis {} of input "{}", but {} at axis {} of input "{}")",
           shape[axis].name, first.size, first.axis, first.input->name(), use.size, axis,
           input.name());
    }
  }
}

}  // namespace

std::vector<const char*> InputNames(const import::CheckedModel& model) {
  std::vector<const char*> names;
  for (const import::ValueId id : model.graph.inputs) {
    if (!model.values[id].constant) names.push_back(model.values[id].name.c_str());
  }
  return names;
}

Type WithDims(Type type, const PartialDims& dims) {
  if (!type.shape || type.shape->size() != dims.size()) type.shape.emplace(dims.size());
  for (size_t axis = 0; axis < dims.size(); ++axis) {
    if (dims[axis]) (*type.shape)[axis].size = dims[axis];
  }
  return type;
}

ModelInput::ModelInput(const import::CheckedModel& model, import::ValueId id)
    : id_(id), value_(&model.values[id]), type_(value_->type) {}

void ModelInput::SetShape(DType dtype, const PartialDims& dims, std::optional<AxisNames> axes) {
  const Type& declared = value_->type;
  if (dtype == DType::kUndefined) dtype = declared.dtype;
  if (const std::optional<std::string> misfit = Misfit(declared, dtype, dims)) {
    const Type given = WithDims({.kind = Type::Kind::kTensor, .dtype = dtype}, dims);
    Fail(Status::kBadParameter, R"(input "{}" expects {}, but was given {}: {})", name(),
         Describe(declared), Describe(given), *misfit);
  }
  type_ = WithDims(declared, dims);
  stated_axes_ = axes;
}

bool ModelInput::Bind(const DeviceTensor& tensor, std::optional<AxisNames> axes) {
  const bool changes = !is_fed() || tensor.dtype != type_.dtype || !HasDims(tensor.dims);
  if (changes) SetShape(tensor.dtype, {tensor.dims.begin(), tensor.dims.end()}, axes);
  tensor_ = tensor;
  if (axes) stated_axes_ = axes;
  return changes;
}

bool ModelInput::HasDims(const Dims& dims) const {
  return type_.shape && std::ranges::equal(*type_.shape, dims, [](const Dim& dim, int64_t size) {
           return dim.size == size;
         });
}

bool ModelInput::HasAllSizes() const {
  return type_.shape &&
         std::ranges::all_of(*type_.shape, [](const Dim& dim) { return dim.size.has_value(); });
}

Dims ModelInput::RequireDims() const {
  if (!HasAllSizes()) {
    Fail(Status::kModelNotReady, R"(input "{}" is {}: set its shape, or bind a tensor to it)",
         name(), Describe(type_));
  }
  Dims dims;
  for (const Dim& dim : *type_.shape) dims.push_back(*dim.size);
  return dims;
}

const DeviceTensor& ModelInput::RequireTensor() const {
  if (!tensor_.buffer) {
    Fail(Status::kModelNotReady, R"(input "{}", {}, has no tensor)", name(), Describe(type_));
  }
  if (!HasDims(tensor_.dims)) {
    Fail(Status::kModelNotReady, R"(input "{}" is now {}, but its tensor is still {})", name(),
         Describe(type_), Describe(tensor_.dtype, tensor_.dims));
  }
  return tensor_;
}

std::vector<Signature::Input> SignatureInputs(std::span<const ModelInput> inputs) {
  std::vector<Signature::Input> fed;
  for (const ModelInput& input : inputs) {
    if (input.is_fed()) fed.push_back({input.id(), input.RequireDims()});
  }
  CheckNamedDims(inputs);
  return fed;
}

}  // namespace radeonml::runtime
