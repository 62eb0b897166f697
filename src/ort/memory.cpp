#include "ort/memory.h"

#include <cstring>
#include <utility>

namespace radeonml::ort {
namespace {

std::byte* End(std::span<std::byte> bytes) { return bytes.data() + bytes.size(); }

}  // namespace

View::View(Ort::ConstValue value) {
  const Ort::TensorTypeAndShapeInfo info = value.GetTensorTypeAndShapeInfo();
  type = static_cast<rml_element_type>(info.GetElementType());  // Both are ONNX's numbers.
  dims = info.GetShape();
  if (type == RML_ELEMENT_STRING) return;
  bytes = {static_cast<std::byte*>(const_cast<void*>(value.GetTensorRawData())),
           value.GetTensorSizeInBytes()};
}

Tensor Allocate(const Context& context, const View& view) {
  const rml_value_info info{.struct_size = sizeof info,
                            .element_type = view.type,
                            .rank = std::ssize(view.dims),
                            .dims = view.dims.data()};
  return std::make_shared<cli::TensorHandle>(
      cli::TensorHandle::From(rmlCreateTensorEx, *context, &info, RML_ACCESS_MODE_READ_WRITE));
}

Tensor Memory::OnDevice(const Context& context, const View& view, Use use) {
  if (view.bytes.empty()) return Allocate(context, view);
  const std::scoped_lock lock(mutex_);
  StandIn* found = Find(view);
  if (found == nullptr || found->context != context) {
    Evict(view.bytes, use);
    found = &stand_ins_
                 .emplace(view.bytes.data(), StandIn{view, context, Allocate(context, view), false})
                 .first->second;
  }
  if (use == Use::kRead && !found->has_contents)
    Check(rmlWriteTensor(*found->tensor, view.bytes.data(), view.bytes.size()));
  found->has_contents = true;
  return found->tensor;
}

void Memory::Adopt(const Context& context, const View& view, Tensor tensor) {
  if (view.bytes.empty()) return;
  const std::scoped_lock lock(mutex_);
  Evict(view.bytes, Use::kOverwrite);
  stand_ins_.emplace(view.bytes.data(), StandIn{view, context, std::move(tensor), true, true});
}

void Memory::Write(const View& view, const void* from) {
  if (view.bytes.empty()) return;
  const std::scoped_lock lock(mutex_);
  if (StandIn* found = Find(view)) {
    Check(rmlWriteTensor(*found->tensor, from, view.bytes.size()));
    found->has_contents = true;
    return;
  }
  Evict(view.bytes, Use::kOverwrite);
  std::memcpy(view.bytes.data(), from, view.bytes.size());
}

void Memory::Read(const View& view, void* to) {
  if (view.bytes.empty()) return;
  const std::scoped_lock lock(mutex_);
  const StandIn* found = Find(view);
  if (found != nullptr && found->has_contents)
    return Check(rmlReadTensor(*found->tensor, to, view.bytes.size()));
  if (found == nullptr) Evict(view.bytes, Use::kRead);
  std::memcpy(to, view.bytes.data(), view.bytes.size());
}

void Memory::Discard(std::span<std::byte> block, bool is_reused) {
  const std::scoped_lock lock(mutex_);
  for (auto next = FirstOverlapping(block); next != stand_ins_.end() && next->first < End(block);) {
    next->second.has_contents = false;
    next = is_reused && !next->second.is_adopted ? std::next(next) : stand_ins_.erase(next);
  }
}

Memory::StandIn* Memory::Find(const View& view) {
  const auto found = stand_ins_.find(view.bytes.data());
  const bool fits = found != stand_ins_.end() && found->second.view.type == view.type &&
                    found->second.view.dims == view.dims;
  return fits ? &found->second : nullptr;
}

Memory::StandIns::iterator Memory::FirstOverlapping(std::span<std::byte> bytes) {
  const auto after = stand_ins_.upper_bound(bytes.data());
  const bool reaches =
      after != stand_ins_.begin() && End(std::prev(after)->second.view.bytes) > bytes.data();
  return reaches ? std::prev(after) : after;
}

void Memory::Evict(std::span<std::byte> bytes, Use use) {
  for (auto next = FirstOverlapping(bytes); next != stand_ins_.end() && next->first < End(bytes);
       next = stand_ins_.erase(next)) {
    const std::span own = next->second.view.bytes;
    const bool is_replaced =
        use == Use::kOverwrite && own.data() >= bytes.data() && End(own) <= End(bytes);
    if (next->second.has_contents && !is_replaced)
      Check(rmlReadTensor(*next->second.tensor, own.data(), own.size()));
  }
}

}  // namespace radeonml::ort
