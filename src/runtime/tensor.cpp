#include "runtime/tensor.h"

#include <utility>

#include "base/error.h"

namespace radeonml::runtime {

Tensor::Tensor(std::shared_ptr<Context> context, DType dtype, Dims dims, Access access,
               std::optional<AxisNames> axes)
    : context_(std::move(context)), data_{dtype, std::move(dims)}, access_(access), axes_(axes) {
  if (dtype == DType::kString) {
    Fail(Status::kNotImplemented, "tensors of strings are not implemented");
  }
  data_.buffer = context_->device().Allocate(ByteSize(dtype, data_.dims));
}

Tensor::Tensor(std::shared_ptr<Context> context, DeviceTensor data, std::optional<AxisNames> axes)
    : context_(std::move(context)), data_(std::move(data)), axes_(axes) {}

std::span<std::byte> Tensor::Map() {
  if (access_ == Access::kNone) {
    Fail(Status::kBadParameter, "a tensor made with RML_ACCESS_MODE_DEVICE_ONLY cannot be mapped");
  }
  const std::span<std::byte> view = data_.buffer->HostView();
  if (access_ != Access::kWrite) data_.buffer->Fetch();
  mapped_ = true;
  return view.first(ByteSize(data_.dtype, data_.dims));
}

void Tensor::Unmap() {
  // A second unmap must not put a stale mirror over what a run has written since.
  if (mapped_ && access_ != Access::kRead) data_.buffer->Publish();
  mapped_ = false;
}

}  // namespace radeonml::runtime
