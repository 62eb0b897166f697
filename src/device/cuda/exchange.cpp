#include "device/cuda/exchange.h"

#include <algorithm>

#include "base/error.h"
#include "device/cuda/buffer.h"

namespace radeonml::device::cuda {
namespace {

struct CudaSemaphore final : Semaphore {
  std::shared_ptr<Services> services;
  Owned<CUexternalSemaphore> handle;
};

/// The order matters: the mapping must be released before the memory.
struct ImportedMemory {
  Owned<CUexternalMemory> memory;
  Owned<CUdeviceptr> mapping;
};

#ifdef _WIN32
constexpr auto kOpaqueMemory = CU_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_WIN32;
constexpr auto kBinary = CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_WIN32;
constexpr auto kTimeline = CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_TIMELINE_SEMAPHORE_WIN32;
void SetHandle(auto& description, const Descriptor& file) {
  description.handle.win32 = {file.get(), nullptr};
}
#else
constexpr auto kOpaqueMemory = CU_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD;
constexpr auto kBinary = CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_FD;
constexpr auto kTimeline = CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_TIMELINE_SEMAPHORE_FD;
void SetHandle(auto& description, const Descriptor& file) { description.handle.fd = file.get(); }
#endif

[[noreturn]] void NeedVulkan(std::string_view what) {
  Fail(Status::kNotImplemented, "CUDA cannot {}: open the card through Vulkan", what);
}

}  // namespace

std::shared_ptr<Buffer> CudaExchange::Import(ExternalMemory memory, size_t bytes) {
  RequireFit(memory.offset, memory.size - std::min(memory.size, memory.offset), bytes);
  const Context& context = services_->context;
  const auto imported = std::make_shared<ImportedMemory>();
  CUDA_EXTERNAL_MEMORY_HANDLE_DESC whole{.type = kOpaqueMemory, .size = memory.size};
  SetHandle(whole, memory.file);
  imported->memory = context.Create("import memory", &Driver::DestroyExternalMemory,
                                    &Driver::ImportExternalMemory, &whole);
  memory.file.MarkImported();
  const CUDA_EXTERNAL_MEMORY_BUFFER_DESC range{.size = memory.size};
  imported->mapping =
      context.Create("map imported memory", &Driver::MemFree,
                     &Driver::ExternalMemoryGetMappedBuffer, imported->memory.get(), &range);
  return std::make_shared<CudaBuffer>(
      services_, bytes,
      Owned<CUdeviceptr>(imported->mapping.get() + memory.offset, [imported](CUdeviceptr) {}));
}

std::shared_ptr<Buffer> CudaExchange::Export(size_t /*bytes*/, ExternalMemory& /*memory*/) {
  NeedVulkan("export memory");
}

std::shared_ptr<Semaphore> CudaExchange::ImportSemaphore(bool is_timeline, Descriptor file) {
  const auto semaphore = std::make_shared<CudaSemaphore>();
  semaphore->services = services_;
  CUDA_EXTERNAL_SEMAPHORE_HANDLE_DESC description{.type = is_timeline ? kTimeline : kBinary};
  SetHandle(description, file);
  semaphore->handle =
      services_->context.Create("import a semaphore", &Driver::DestroyExternalSemaphore,
                                &Driver::ImportExternalSemaphore, &description);
  file.MarkImported();
  return semaphore;
}

std::shared_ptr<Semaphore> CudaExchange::ExportSemaphore(bool /*is_timeline*/,
                                                         Descriptor& /*file*/) {
  NeedVulkan("export a semaphore");
}

std::unique_ptr<Work> CudaExchange::HandOver(Handover& handover) {
  if (handover.sync_file) NeedVulkan("use a sync file");
  services_->stream.get();  // Throws in a capture: no graph could keep the semaphore alive.
  return std::make_unique<StreamWork>(services_, services_->stream, [&](CUstream stream) {
    if (!handover.semaphore) return;
    CUexternalSemaphore handle = dynamic_cast<CudaSemaphore&>(*handover.semaphore).handle.get();
    if (handover.is_taking) {
      const CUDA_EXTERNAL_SEMAPHORE_WAIT_PARAMS wait{.params = {.fence = {handover.value}}};
      services_->context.Call("wait for a semaphore", &Driver::WaitExternalSemaphoresAsync, &handle,
                              &wait, 1U, stream);
    } else {
      const CUDA_EXTERNAL_SEMAPHORE_SIGNAL_PARAMS signal{.params = {.fence = {handover.value}}};
      services_->context.Call("signal a semaphore", &Driver::SignalExternalSemaphoresAsync, &handle,
                              &signal, 1U, stream);
    }
  });
}

}  // namespace radeonml::device::cuda
