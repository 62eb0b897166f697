#include "session/outputs.h"

#include <algorithm>
#include <utility>

#include "compile/boundary.h"

namespace radeonml::session {
namespace {

bool IsCallers(const DeviceValue& output) { return output.is_tensor() && output.tensor().buffer; }

size_t StackBytes(DType dtype, const Dims& dims, int axis) {
  return CheckedMul(dims[axis], static_cast<int64_t>(compile::RowBytes(dtype, dims, axis)));
}

}  // namespace

bool Outputs::OverwriteAnInput(const Signature& signature, std::span<const DeviceTensor> inputs,
                               std::span<const DeviceValue> outputs) {
  for (size_t i = 0; i < outputs.size(); ++i) {
    if (!IsCallers(outputs[i]) || signature.AppendedTo(i) != nullptr) continue;
    const auto overlaps = [&](const DeviceTensor& input) {
      return input.buffer && Overlap(*input.buffer, *outputs[i].tensor().buffer);
    };
    if (std::ranges::any_of(inputs, overlaps)) return true;
  }
  return false;
}

void Outputs::Bind(const Signature& signature, std::span<const DeviceValue> results,
                   std::span<DeviceValue> outputs, std::vector<runtime::Binding>& bindings,
                   runtime::CommandList& list) {
  for (size_t i = 0; i < outputs.size(); ++i) {
    if (!IsCallers(outputs[i])) {
      outputs[i] = results[i];
      outputs[i].ForEach([&](DeviceTensor& tensor) {
        bindings.push_back(BindOwn(bindings.size(), tensor, list.is_lent()));
      });
      continue;
    }
    const DeviceTensor& given = outputs[i].tensor();
    const DeviceTensor& result = results[i].tensor();
    if (const Signature::Input* input = signature.AppendedTo(i)) {
      outputs[i].ForEach(
          [&](DeviceTensor& stack) { Extend(stack, result.dims, input->growth->axis, list); });
    }
    if (given.dims != result.dims) {
      Fail(Status::kBadParameter, "output {:?} is {}, and the tensor bound to it is {}",
           model_.values[signature.outputs[i]].name, Describe(result.dtype, result.dims),
           Describe(given.dtype, given.dims));
    }
    bindings.push_back({given.buffer, given.offset});
  }
  own_.resize(bindings.size());
}

runtime::Binding Outputs::BindOwn(size_t index, DeviceTensor& tensor, bool is_lent) {
  own_.resize(std::max(own_.size(), index + 1));
  Own& own = own_[index];
  const bool is_numbered = tensor.dtype == DType::kString;
  const size_t bytes =
      ByteSize(is_numbered ? ops::CarrierOf(tensor.dtype) : tensor.dtype, tensor.dims);
  const bool is_free = own.handle.use_count() == 1;
  if (!is_free || own.buffer->size() < bytes) {
    const std::shared_ptr<device::Buffer> buffer =
        is_free ? runtime::Outgrown(device_, *own.buffer, bytes) : device_.Allocate(bytes);
    const auto holder = std::make_shared<std::shared_ptr<device::Buffer>>(buffer);
    own = {buffer, {holder, buffer.get()}};
  }
  tensor.buffer = own.handle;
  // The application may execute its commands in any order, so those count as a caller.
  return {is_lent ? own.handle : own.buffer};
}

/// A stack that is full moves to a buffer of twice the size, so each row is copied once on average.
void Outputs::Extend(DeviceTensor& stack, const Dims& dims, int axis,
                     runtime::CommandList& list) const {
  const size_t bytes = StackBytes(stack.dtype, dims, axis);
  if (stack.buffer->size() < bytes) {
    constexpr size_t kLeastBytes = 4096;
    const size_t doubled = std::min<uint64_t>(2 * stack.buffer->size(),
                                              device_.info().capabilities.max_buffer_bytes / 2);
    std::shared_ptr<device::Buffer> larger =
        device_.Allocate(std::max({bytes, doubled, kLeastBytes}));
    list.Copy(stack.buffer, larger, StackBytes(stack.dtype, stack.dims, axis));
    stack.buffer = std::move(larger);
  }
  stack.dims = dims;
}

}  // namespace radeonml::session
