// Entry points: memory and copies.
#include <algorithm>
#include <cstring>
#include <string>

#include "driver/driver.h"
#include "driver/external.h"

using namespace cuda_sim;

namespace {

/// Its handle is its address.
template <bool kIsPinned>
struct Allocation : Object {
  static constexpr std::string_view kKind = kIsPinned ? "pinned" : "memory";

  Allocation(Heap& from, size_t size) : heap(from), address(from.Allocate(size, kIsPinned)) {}
  Allocation(Heap& from, int file, size_t size) : heap(from), address(from.Share(file, size)) {}
  ~Allocation() override { heap.Free(address); }

  Heap& heap;
  Address address;
};

template <bool kIsPinned>
void* Allocate(Driver& driver, size_t size) {
  Context& context = Driver::Current();
  Heap& heap = kIsPinned ? driver.memory.pinned : driver.memory.device;
  const size_t limit = kIsPinned ? size_t{16} << 30U : MemoryBytes();
  Require(size > 0, CUDA_ERROR_INVALID_VALUE, "the size is 0");
  Require(size <= limit && heap.bytes_in_use() <= limit - size, CUDA_ERROR_OUT_OF_MEMORY,
          "out of memory");
  const auto allocation = std::make_shared<Allocation<kIsPinned>>(heap, size);
  return driver.Add<void*>(allocation, &context, allocation->address);
}

// The real driver may wait for the device here, and does not promise to. So this does not.
template <bool kIsPinned>
void Free(Driver& driver, const void* address) {
  driver.Get<Allocation<kIsPinned>>(address, CUDA_ERROR_INVALID_VALUE);
  driver.Remove(address);
}

/// One end of a copy.
struct End {
  const Heap* heap;  ///< Null for pageable memory.
  Address address;
};

End OnDevice(const Driver& driver, CUdeviceptr address) { return {&driver.memory.device, address}; }

End OnHost(const Driver& driver, const void* pointer) {
  const Address address = AddressOf(pointer);
  Require(pointer != nullptr && !driver.memory.device.Owns(address), CUDA_ERROR_INVALID_VALUE,
          "the host pointer is null, or the device's");
  return {driver.memory.pinned.Owns(address) ? &driver.memory.pinned : nullptr, address};
}

bool IsLive(End end, size_t size) {
  return end.heap == nullptr || end.heap->Find(end.address, size);
}

void Move(const Memory& memory, End target, End source, size_t size) {
  Require(IsLive(target, size) && IsLive(source, size), CUDA_ERROR_ILLEGAL_ADDRESS,
          "memory was freed before a copy was done with it");
  std::optional<Opened> opened_target, opened_source;
  if (target.heap == &memory.device)
    opened_target.emplace(Range{target.address, target.address + size});
  if (source.heap == &memory.device)
    opened_source.emplace(Range{source.address, source.address + size});
  std::memmove(Pointer(target.address), Pointer(source.address), size);
}

/// Does no more before it returns than the manual's "API synchronization behavior" promises.
void Copy(Driver& driver, End target, End source, size_t size, Queue& queue, bool is_async) {
  if (size == 0) return;
  Require(IsLive(target, size) && IsLive(source, size), CUDA_ERROR_INVALID_VALUE,
          "the copy is not within a live allocation");
  Context& context = Driver::Current();
  const Heap* pinned = &driver.memory.pinned;
  const bool waits =
      target.heap == nullptr || (!is_async && (target.heap == pinned || source.heap == pinned));
  std::shared_ptr<std::string> staged;
  if (source.heap == nullptr) {
    if (!is_async) Complete(context.Enqueue(queue));
    staged = std::make_shared<std::string>(static_cast<char*>(Pointer(source.address)), size);
    source.address = AddressOf(staged->data());
  }
  const WorkPtr work = context.Enqueue(queue, [&memory = driver.memory, target, source, size,
                                               staged] { Move(memory, target, source, size); });
  if (waits) Complete(work);
  context.ThrowIfFaulted();
}

}  // namespace

CUresult cuMemAlloc(CUdeviceptr* address, size_t size) {
  return Guard(__func__, [&](Driver& driver) {
    CUdeviceptr& result = Deref(address);
    result = AddressOf(Allocate<false>(driver, size));
  });
}

CUresult cuExternalMemoryGetMappedBuffer(CUdeviceptr* address, CUexternalMemory handle,
                                         const CUDA_EXTERNAL_MEMORY_BUFFER_DESC* range) {
  return Guard(__func__, [&](Driver& driver) {
    const auto& memory = driver.Get<ExternalMemory>(handle);
    Require(Deref(range).offset == 0, CUDA_ERROR_NOT_SUPPORTED, "an offset is not implemented");
    Require(range->size <= memory.size, CUDA_ERROR_INVALID_VALUE, "the range is too large");
    const auto mapped =
        std::make_shared<Allocation<false>>(driver.memory.device, memory.file, range->size);
    Deref(address) = AddressOf(driver.Add<void*>(mapped, memory.context, mapped->address));
  });
}

CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute* attributes, void** answers,
                                CUdeviceptr address) {
  return Guard(__func__, [&](Driver& driver) {
    const bool is_pinned = driver.memory.pinned.Owns(address);
    const auto range = (is_pinned ? driver.memory.pinned : driver.memory.device).Find(address, 1);
    for (unsigned i = 0; range && i < count; ++i) {
      switch (attributes[i]) {
        case CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
          *static_cast<unsigned*>(answers[i]) =
              is_pinned ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE;
          break;
        case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL: *static_cast<int*>(answers[i]) = 0; break;
        case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR:
          *static_cast<CUdeviceptr*>(answers[i]) = range->begin;
          break;
        case CU_POINTER_ATTRIBUTE_RANGE_SIZE:
          *static_cast<size_t*>(answers[i]) = range->end - range->begin;
          break;
        default: throw Failure(CUDA_ERROR_NOT_SUPPORTED, "the attribute is not implemented");
      }
    }
  });
}

CUresult cuMemFree(CUdeviceptr address) {
  return Guard(__func__, [&](Driver& driver) { Free<false>(driver, Pointer(address)); });
}

CUresult cuMemHostAlloc(void** pointer, size_t size, unsigned flags) {
  return Guard(__func__, [&](Driver& driver) {
    Require(flags < 2 * CU_MEMHOSTALLOC_WRITECOMBINED, CUDA_ERROR_INVALID_VALUE, "unknown flags");
    void*& result = Deref(pointer);
    result = Allocate<true>(driver, size);
  });
}

CUresult cuMemFreeHost(void* pointer) {
  return Guard(__func__, [&](Driver& driver) { Free<true>(driver, pointer); });
}

CUresult cuMemGetInfo(size_t* free, size_t* total) {
  return Guard(__func__, [&](Driver& driver) {
    Driver::Current();
    Deref(total) = MemoryBytes();
    Deref(free) = *total - std::min(*total, driver.memory.device.bytes_in_use());
  });
}

CUresult cuMemcpyHtoD(CUdeviceptr target, const void* source, size_t size) {
  return Guard(__func__, [&](Driver& d) {
    Copy(d, OnDevice(d, target), OnHost(d, source), size, d.QueueOf(nullptr), false);
  });
}

CUresult cuMemcpyDtoH(void* target, CUdeviceptr source, size_t size) {
  return Guard(__func__, [&](Driver& d) {
    Copy(d, OnHost(d, target), OnDevice(d, source), size, d.QueueOf(nullptr), false);
  });
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr target, const void* source, size_t size, CUstream stream) {
  return Guard(__func__, [&](Driver& d) {
    Copy(d, OnDevice(d, target), OnHost(d, source), size, d.QueueOf(stream), true);
  });
}

CUresult cuMemcpyDtoHAsync(void* target, CUdeviceptr source, size_t size, CUstream stream) {
  return Guard(__func__, [&](Driver& d) {
    Copy(d, OnHost(d, target), OnDevice(d, source), size, d.QueueOf(stream), true);
  });
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr target, CUdeviceptr source, size_t size, CUstream stream) {
  return Guard(__func__, [&](Driver& d) {
    Copy(d, OnDevice(d, target), OnDevice(d, source), size, d.QueueOf(stream), true);
  });
}
