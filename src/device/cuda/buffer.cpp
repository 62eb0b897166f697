#include "device/cuda/buffer.h"

#include <utility>

namespace radeonml::device::cuda {

CudaBuffer::CudaBuffer(std::shared_ptr<Services> services, size_t bytes)
    : services_(std::move(services)),
      size_(bytes),
      memory_(services_->context.Create("allocate device memory", &Driver::MemFree,
                                        &Driver::MemAlloc, PaddedSize(bytes, services_->info))),
      charge_(services_->counters, bytes) {}

void CudaBuffer::Write(size_t offset, std::span<const std::byte> bytes) {
  ExpectWithin(*this, offset, bytes.size());
  services_->copier.Write(address() + offset, bytes);
}

void CudaBuffer::Read(size_t offset, std::span<std::byte> bytes) {
  ExpectWithin(*this, offset, bytes.size());
  services_->copier.Read(address() + offset, bytes);
}

void CudaBuffer::Fetch() { services_->copier.Read(address(), Mirror(), size_); }

void CudaBuffer::Publish() {
  if (mirror_) services_->copier.Write(address(), *mirror_, size_);
}

const PinnedMemory& CudaBuffer::Mirror() {
  if (!mirror_) {
    mirror_.emplace(services_->context, PaddedSize(size_, services_->info));
    ++services_->counters.allocations;
  }
  return *mirror_;
}

}  // namespace radeonml::device::cuda
