#include "oidn/cuda_driver.h"

#include <cstdint>
#include <string>

#include "base/system/system.h"
#include "oidn/error.h"

namespace radeonml::oidn {
namespace {

// From cuda.h.
constexpr int kOutOfMemory = 2;
constexpr int kNotFound = 500;
constexpr int kMemoryTypeAttribute = 2;
constexpr unsigned kHostMemoryType = 1;

uint64_t Address(const void* pointer) { return reinterpret_cast<uintptr_t>(pointer); }

}  // namespace

template <typename... Args>
int CudaDriver::Try(const char* name, Args... args) const noexcept {
  auto* function = reinterpret_cast<int (*)(Args...)>(system::FindSymbol(library_, name));
  return function != nullptr ? function(args...) : kNotFound;
}

template <typename... Args>
void CudaDriver::Call(const char* name, Args... args) const {
  if (const int status = Try(name, args...); status != 0) {
    Fail(status == kOutOfMemory ? Code::kOutOfMemory : Code::kUnknown,
         "{} failed with CUDA's error {}", name, status);
  }
}

CudaDriver::CudaDriver(int ordinal, void* stream) : stream_(stream) {
  std::string reason;
  library_ = system::OpenLibrary(system::CudaDriverFile(), reason);
  if (library_ == nullptr) Fail(Code::kUnsupportedHardware, "there is no CUDA driver: {}", reason);
  Call("cuInit", 0U);
  // The legacy stream and the per-thread one have small numbers, and no context of their own.
  if (Address(stream) > 2) {
    Call("cuStreamGetCtx", stream, &context_);
    return;
  }
  int card = 0;
  if (ordinal >= 0 || Try("cuCtxGetDevice", &card) != 0)
    Call("cuDeviceGet", &card, ordinal >= 0 ? ordinal : 0);
  Call("cuDevicePrimaryCtxRetain", &context_, card);
  retained_card_ = card;
}

CudaDriver::~CudaDriver() {
  if (retained_card_ >= 0) Try("cuDevicePrimaryCtxRelease_v2", retained_card_);
}

CudaDriver::Scope::Scope(const CudaDriver& driver) : driver_(driver) {
  driver_.Call("cuCtxPushCurrent_v2", driver_.context_);
}

CudaDriver::Scope::~Scope() {
  void* popped = nullptr;
  driver_.Try("cuCtxPopCurrent_v2", &popped);
}

void* CudaDriver::Allocate(size_t bytes, Storage storage) const {
  const Scope scope(*this);
  void* pointer = nullptr;
  uint64_t address = 0;
  storage == Storage::kHost ? Call("cuMemHostAlloc", &pointer, bytes, 0U)
                            : Call("cuMemAlloc_v2", &address, bytes);
  return storage == Storage::kHost ? pointer : reinterpret_cast<void*>(address);
}

void CudaDriver::Free(void* pointer, Storage storage) const noexcept {
  if (Try("cuCtxPushCurrent_v2", context_) != 0) return;
  storage == Storage::kHost ? Try("cuMemFreeHost", pointer) : Try("cuMemFree_v2", Address(pointer));
  Try("cuCtxPopCurrent_v2", &pointer);
}

Storage CudaDriver::StorageOf(const void* pointer) const {
  const Scope scope(*this);
  int attribute = kMemoryTypeAttribute;
  unsigned type = 0;
  void* answer = &type;
  Call("cuPointerGetAttributes", 1U, &attribute, &answer, Address(pointer));
  if (type == 0) return Storage::kUndefined;
  return type == kHostMemoryType ? Storage::kHost : Storage::kDevice;
}

void CudaDriver::Upload(void* to, const void* from, size_t bytes) const {
  const Scope scope(*this);
  Call("cuMemcpyHtoDAsync_v2", Address(to), from, bytes, stream_);
}

void CudaDriver::Download(void* to, const void* from, size_t bytes) const {
  const Scope scope(*this);
  Call("cuMemcpyDtoHAsync_v2", to, Address(from), bytes, stream_);
}

void CudaDriver::Synchronize() const {
  const Scope scope(*this);
  Call("cuStreamSynchronize", stream_);
}

}  // namespace radeonml::oidn
