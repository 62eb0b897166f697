// Entry points: memory and semaphores of other APIs.
#include <cstdint>

#include "driver/external.h"

using namespace cuda_sim;

namespace {

uint64_t ValueOf(const ExternalSemaphore& semaphore) {
  uint64_t value = 0;
  Require(pread(semaphore.file, &value, sizeof value, 0) == sizeof value, CUDA_ERROR_INVALID_VALUE,
          "the semaphore's file has no value");
  return value;
}

void SetValue(const ExternalSemaphore& semaphore, uint64_t value) {
  Require(pwrite(semaphore.file, &value, sizeof value, 0) == sizeof value, CUDA_ERROR_INVALID_VALUE,
          "the semaphore's file takes no value");
}

}  // namespace

CUresult cuImportExternalMemory(CUexternalMemory* handle,
                                const CUDA_EXTERNAL_MEMORY_HANDLE_DESC* description) {
  return Guard(__func__, [&](Driver& driver) {
    Context& context = Driver::Current();
    Require(Deref(description).type == CU_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD,
            CUDA_ERROR_NOT_SUPPORTED, "only file descriptors are implemented");
    const auto memory = std::make_shared<ExternalMemory>();
    memory->file = description->handle.fd;
    memory->size = description->size;
    Deref(handle) = driver.Add<CUexternalMemory>(memory, &context);
  });
}

CUresult cuDestroyExternalMemory(CUexternalMemory memory) {
  return Guard(__func__, [&](Driver& driver) {
    driver.Get<ExternalMemory>(memory);
    driver.Remove(memory);
  });
}

CUresult cuImportExternalSemaphore(CUexternalSemaphore* handle,
                                   const CUDA_EXTERNAL_SEMAPHORE_HANDLE_DESC* description) {
  return Guard(__func__, [&](Driver& driver) {
    Context& context = Driver::Current();
    const auto semaphore = std::make_shared<ExternalSemaphore>();
    semaphore->is_timeline =
        Deref(description).type == CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_TIMELINE_SEMAPHORE_FD;
    semaphore->file = description->handle.fd;
    Deref(handle) = driver.Add<CUexternalSemaphore>(semaphore, &context);
  });
}

CUresult cuDestroyExternalSemaphore(CUexternalSemaphore semaphore) {
  return Guard(__func__, [&](Driver& driver) {
    driver.Get<ExternalSemaphore>(semaphore);
    driver.Remove(semaphore);
  });
}

CUresult cuSignalExternalSemaphoresAsync(const CUexternalSemaphore* semaphores,
                                         const CUDA_EXTERNAL_SEMAPHORE_SIGNAL_PARAMS* signals,
                                         unsigned count, CUstream stream) {
  return Guard(__func__, [&](Driver& driver) {
    for (unsigned i = 0; i < count; ++i) {
      driver.Enqueue(stream,
                     {[&driver, handle = semaphores[i], to = signals[i].params.fence.value] {
                       const auto& semaphore = driver.Find<ExternalSemaphore>(handle);
                       SetValue(semaphore, semaphore.is_timeline ? to : 1);
                     }});
    }
  });
}

CUresult cuWaitExternalSemaphoresAsync(const CUexternalSemaphore* semaphores,
                                       const CUDA_EXTERNAL_SEMAPHORE_WAIT_PARAMS* waits,
                                       unsigned count, CUstream stream) {
  return Guard(__func__, [&](Driver& driver) {
    for (unsigned i = 0; i < count; ++i) {
      driver.Enqueue(
          stream, {[&driver, handle = semaphores[i], least = waits[i].params.fence.value] {
            const auto& semaphore = driver.Find<ExternalSemaphore>(handle);
            Require(ValueOf(semaphore) >= (semaphore.is_timeline ? least : 1),
                    CUDA_ERROR_LAUNCH_TIMEOUT, "the host waits for a signal that never came");
            if (!semaphore.is_timeline) SetValue(semaphore, 0);
          }});
    }
  });
}
