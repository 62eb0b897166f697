#include "session/tensor.h"

#include <utility>
#include <vector>

#include "base/error.h"
#include "device/opencl/shared_buffer.h"

namespace radeonml::session {

Tensor::Tensor(std::shared_ptr<Context> context, DType dtype, Dims dims, Access access,
               std::optional<AxisNames> axes)
    : context_(std::move(context)), access_(access), axes_(axes) {
  context_->pending().Sweep();
  std::shared_ptr<device::Buffer> buffer = context_->device().Allocate(ByteSize(dtype, dims));
  if (context_->queue()) {
    buffer = std::make_shared<device::opencl::SharedBuffer>(buffer, context_->queue());
  }
  value_ = DeviceTensor{dtype, std::move(dims), std::move(buffer)};
}

Tensor::Tensor(std::shared_ptr<Context> context, DeviceValue value, std::optional<AxisNames> axes,
               Access access)
    : context_(std::move(context)), value_(std::move(value)), access_(access), axes_(axes) {}

void Tensor::Require(Nesting wanted) const {
  if (kind() != wanted) Fail(Status::kBadParameter, "the value is {}, not {}", kind(), wanted);
}

const DeviceTensor& Tensor::ForHost() {
  Require(Nesting::kTensor);
  const DeviceTensor& data = value_.tensor();
  if (data.strings) {
    Fail(Status::kBadParameter, "a tensor of strings cannot be mapped: use rmlGetTensorString");
  }
  if (access_ == Access::kNone) {
    Fail(Status::kBadParameter, "a tensor made with RML_ACCESS_MODE_DEVICE_ONLY cannot be mapped");
  }
  context_->pending().AwaitThreads();
  context_->pending().AwaitAndReportFaults();
  return data;
}

device::Buffer& Tensor::ForCopy(size_t size, Access barred) {
  const DeviceTensor& data = ForHost();
  if (access_ == barred) {
    Fail(Status::kBadParameter, "the tensor's access mode lets the host only {} it",
         barred == Access::kRead ? "read" : "write");
  }
  if (const size_t own = ByteSize(data.dtype, data.dims); size != own) {
    Fail(Status::kBadParameter, "size is {}, but {} has {} bytes", size,
         Describe(data.dtype, data.dims), own);
  }
  return *data.buffer;
}

void Tensor::Write(std::span<const std::byte> bytes) {
  device::Buffer& buffer = ForCopy(bytes.size(), Access::kRead);
  if (bytes.empty()) return;
  buffer.Write(0, bytes);
  buffer.GiveContents();
}

void Tensor::Read(std::span<std::byte> bytes) {
  device::Buffer& buffer = ForCopy(bytes.size(), Access::kWrite);
  if (bytes.empty()) return;
  buffer.TakeContents();
  buffer.Read(0, bytes);
}

std::span<std::byte> Tensor::Map() {
  const DeviceTensor& data = ForHost();
  const std::span<std::byte> view =
      access_ == Access::kWrite ? data.buffer->WriteOnlyView() : data.buffer->HostView();
  if (access_ != Access::kWrite) data.buffer->Fetch();
  mapped_ = true;
  return view.first(ByteSize(data.dtype, data.dims));
}

void Tensor::Unmap() {
  // A second unmap must not put a stale mirror over what a run has written since.
  if (mapped_ && access_ != Access::kRead) value_.tensor().buffer->Publish();
  mapped_ = false;
}

std::span<const std::string> Tensor::Strings() const {
  Require(Nesting::kTensor);
  const DeviceTensor& data = value_.tensor();
  if (!data.strings) Fail(Status::kBadParameter, "the tensor holds {}, not strings", data.dtype);
  return data.strings->strings();
}

size_t Tensor::Length() const {
  Require(Nesting::kSequence);
  return IsRowsOfMaps(value_) ? value_.values().dims.front() : value_.items().size();
}

Tensor Tensor::Item(size_t index) const {
  if (!IsRowsOfMaps(value_)) return {context_, value_.items().at(index)};
  const DeviceTensor& matrix = value_.values();
  Expect(matrix.buffer != nullptr, "the values of maps in rows to be numbers");
  DeviceTensor row{matrix.dtype, {matrix.dims.back()}};
  std::vector<std::byte> bytes(ByteSize(row.dtype, row.dims));
  row.buffer = context_->device().Allocate(bytes.size());
  if (!bytes.empty()) {
    matrix.buffer->Read(index * bytes.size(), bytes);
    row.buffer->Write(0, bytes);
  }
  return {context_, DeviceValue::Map(value_.keys(), std::move(row))};
}

Tensor Tensor::Keys() const {
  Require(Nesting::kMap);
  return {context_, value_.keys()};
}

Tensor Tensor::Values() const {
  Require(Nesting::kMap);
  return {context_, value_.values()};
}

}  // namespace radeonml::session
