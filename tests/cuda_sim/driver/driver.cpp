#include "driver/driver.h"

#include <fmt/format.h>

#include <algorithm>

#include "common/files.h"

namespace cuda_sim {

Context& Driver::Current() {
  const std::vector<Context*>& stack = ThisThread().contexts;
  Require(!stack.empty(), CUDA_ERROR_INVALID_CONTEXT, "no context is current");
  Context& context = *stack.back();
  Require(context.is_alive, CUDA_ERROR_CONTEXT_IS_DESTROYED, "the current context is destroyed");
  context.ThrowIfFaulted();
  return context;
}

void Driver::Destroy(Context& context) {
  context.CompleteAll();
  std::erase_if(objects_, [&](const auto& entry) { return entry.second->context == &context; });
  context = {};
}

Object& Driver::Find(const void* handle, std::string_view kind, CUresult otherwise) {
  const auto found = objects_.find(AddressOf(handle));
  if (found == objects_.end() || found->second->kind != kind) {
    throw Failure(otherwise, fmt::format("{} names no live {}", handle, kind));
  }
  return *found->second;
}

int Driver::CountLive(std::string_view kind) const {
  const auto is_wanted = [&](std::string_view other) { return kind.empty() || kind == other; };
  auto count = std::ranges::count_if(
      objects_, [&](const auto& entry) { return is_wanted(entry.second->kind); });
  if (is_wanted("context")) count += std::ranges::count_if(contexts, &Context::is_alive);
  return static_cast<int>(count);
}

Capture* Driver::CaptureOf(CUstream stream) {
  if (stream == nullptr || stream == CU_STREAM_LEGACY) return nullptr;
  std::optional<Capture>& capture = Get<Stream>(stream).capture;
  return capture ? &*capture : nullptr;
}

void Driver::Enqueue(CUstream stream, Node node) {
  if (Capture* capture = CaptureOf(stream)) {
    if (!capture->nodes.empty()) node.after = {capture->nodes.size() - 1};
    capture->nodes.push_back(std::move(node));
    return;
  }
  const WorkPtr work = Current().Enqueue(QueueOf(stream), std::move(node.action));
  if (node.event != nullptr) Record(Get<Event>(node.event), work);
}

Queue& Driver::QueueOf(CUstream stream) {
  if (Capture* capture = CaptureOf(stream)) {
    capture->is_spoilt = true;
    throw Failure(CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, "the stream is being captured");
  }
  if (stream == nullptr || stream == CU_STREAM_LEGACY) return Current().default_queue;
  return *Get<Stream>(stream).queue;
}

void Driver::Record(Event& event, const WorkPtr& work) {
  static constexpr Seconds kResolution{0.5e-6};
  event.work = work;
  event.time = std::make_shared<Seconds>();
  work->action = [this, time = event.time] { *time = clock += kResolution; };
}

int Architecture() {
  const std::string value = Setting("CUDA_SIM_ARCH", "80");
  Require(value.size() <= 3 && value.find_first_not_of("0123456789") == std::string::npos,
          CUDA_ERROR_INVALID_VALUE, "CUDA_SIM_ARCH is not a number such as 80");
  return std::stoi(value);
}

size_t MemoryBytes() { return std::stoull(Setting("CUDA_SIM_MEMORY", "8192")) << 20U; }

int DriverVersion() { return std::stoi(Setting("CUDA_SIM_DRIVER_VERSION", "13020")); }

void RequireDevice(CUdevice device) {
  Require(device == 0, CUDA_ERROR_INVALID_DEVICE, "there is only device 0");
}

}  // namespace cuda_sim
