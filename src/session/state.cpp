#include "session/state.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "base/error.h"
#include "session/growth.h"

namespace radeonml::session {
namespace {

using graph::Type;

bool MayFit(const Type& given, const Type& taken) {
  if (taken.kind == Type::Kind::kOptional && given.kind != taken.kind) {
    return MayFit(given, *taken.element);
  }
  if (given.kind != taken.kind || given.dtype != taken.dtype) return false;
  if (given.element && taken.element) return MayFit(*given.element, *taken.element);
  return !given.shape || !taken.shape ||
         std::ranges::equal(*given.shape, *taken.shape, [](const auto& a, const auto& b) {
           return !a.size || !b.size || a.size == b.size;
         });
}

void Reserve(device::Device& device, std::shared_ptr<device::Buffer>& buffer, size_t bytes) {
  if (buffer && buffer->size() >= bytes) return;
  const size_t doubled = buffer ? 2 * buffer->size() : 0;
  buffer = device.Allocate(std::max<size_t>(
      bytes, std::min<uint64_t>(doubled, device.info().capabilities.max_buffer_bytes / 2)));
}

}  // namespace

State::State(const graph::CheckedModel& model, graph::ValueId output, ModelInput& input)
    : output_(output), input_(&input), start_(input), growth_(GrowthOf(model, output, input.id())) {
  const graph::Value& result = model.values[output];
  if (MayFit(result.type, input.declared().type)) return;
  Fail(Status::kBadParameter, "output {:?} is {}, which cannot be input {:?}, {}", result.name,
       Describe(result.type), input.name(), Describe(input.declared().type));
}

bool State::IsInBuffer() const {
  return start_.type().kind == Type::Kind::kTensor && start_.type().dtype != DType::kString;
}

bool State::NotePlace() {
  if (!IsInBuffer()) return true;
  const DeviceTensor& now = input_->RequireValue().tensor();
  const bool has_moved = now.buffer->address() != address_ || now.dims != dims_;
  address_ = now.buffer->address();
  dims_ = now.dims;
  return has_moved;
}

bool State::Start(device::Device& device) {
  if (IsInBuffer()) {
    const bool is_constant = !start_.is_fed();
    const std::optional<HostTensor>& constant = start_.declared().constant;
    DeviceTensor first{start_.type().dtype,
                       is_constant ? constant->dims() : start_.RequireShape().tensor()};
    std::vector<std::byte> bytes(ByteSize(first.dtype, first.dims));
    if (is_constant) std::ranges::copy(constant->bytes(), bytes.begin());
    if (start_.is_bound() && !has_started_) {
      device::Buffer& callers = *start_.RequireValue().tensor().buffer;
      callers.TakeContents();
      callers_bytes_.resize(bytes.size());
      callers.Read(0, callers_bytes_);
    }
    if (start_.is_bound()) bytes = callers_bytes_;
    if (growth_) bytes = AsStack(bytes, first.dtype, first.dims, growth_->axis);
    Reserve(device, buffers_[0], bytes.size());
    first.buffer = buffers_[0];
    first.buffer->Write(0, bytes);
    input_->Bind(first, std::nullopt);
  } else {
    *input_ = start_;
  }
  has_started_ = true;
  return NotePlace();
}

void State::Stop() {
  has_started_ = false;
  *input_ = start_;
}

bool State::Keeps(const std::optional<Dims>& dims) const {
  return IsInBuffer() && !growth_ && dims == input_->RequireValue().tensor().dims;
}

void State::Place(device::Device& device, const std::optional<Dims>& dims, DeviceValue& result) {
  moves_ = !IsInBuffer() || dims != input_->RequireValue().tensor().dims;
  if (growth_ || !moves_) {
    result = input_->RequireValue();
    return;
  }
  if (!IsInBuffer() || !dims) return;
  const DType dtype = start_.type().dtype;
  Reserve(device, buffers_[1], ByteSize(dtype, *dims));
  result = DeviceTensor{dtype, *dims, buffers_[1]};
}

bool State::Advance(const DeviceValue& result) {
  const bool changes = input_->Bind(result, std::nullopt);
  if (growth_) buffers_[0] = result.tensor().buffer;
  if (IsInBuffer() && result.tensor().buffer == buffers_[1]) std::swap(buffers_[0], buffers_[1]);
  NotePlace();
  return changes;
}

}  // namespace radeonml::session
