// The calls for devices and kinds of sharing that we lack. Each gives the error on which a host
// falls back to another way.

#include "oidn/filter.h"
#include "oidn/guard.h"

namespace radeonml::oidn {
namespace {

std::nullptr_t NotOffered(Device* device, const char* what) {
  Guard(device, [&] { Fail(Code::kInvalidArgument, "the device offers no {}", what); });
  return nullptr;
}

}  // namespace

bool oidnIsSYCLDeviceSupported(const void* /*device*/) { return false; }

bool oidnIsHIPDeviceSupported(int /*ordinal*/) { return false; }

bool oidnIsMetalDeviceSupported(void* /*device*/) { return false; }

Device* oidnNewSYCLDevice(const void* /*queues*/, int /*count*/) {
  return oidnNewDevice(DeviceType::kSycl);
}

Device* oidnNewHIPDevice(const int* /*ordinals*/, void* const* /*streams*/, int /*count*/) {
  return oidnNewDevice(DeviceType::kHip);
}

Device* oidnNewMetalDevice(void* const* /*queues*/, int /*count*/) {
  return oidnNewDevice(DeviceType::kMetal);
}

Device* oidnNewDeviceByPCIAddress(int /*domain*/, int /*bus*/, int /*device*/, int /*function*/) {
  return Guard([]() -> Device* { Fail(Code::kInvalidArgument, "no device has that PCI address"); });
}

Buffer* oidnNewSharedBufferFromFD(Device* device, unsigned /*type*/, int /*descriptor*/,
                                  size_t /*bytes*/) {
  return NotOffered(device, "external memory");
}

Buffer* oidnNewSharedBufferFromWin32Handle(Device* device, unsigned /*type*/, void* /*handle*/,
                                           const void* /*name*/, size_t /*bytes*/) {
  return NotOffered(device, "external memory");
}

Buffer* oidnNewSharedBufferFromMetal(Device* device, void* /*buffer*/) {
  return NotOffered(device, "Metal buffers");
}

void* oidnNewSharedSemaphoreFromFD(Device* device, unsigned /*type*/, int /*descriptor*/) {
  return NotOffered(device, "external semaphores");
}

void* oidnNewSharedSemaphoreFromWin32Handle(Device* device, unsigned /*type*/, void* /*handle*/,
                                            const void* /*name*/) {
  return NotOffered(device, "external semaphores");
}

void oidnSignalSemaphoresAsync(Device* device, void* const* /*semaphores*/,
                               const uint64_t* /*values*/, int count) {
  if (count != 0) NotOffered(device, "external semaphores");
}

void oidnWaitSemaphoresAsync(Device* device, void* const* /*semaphores*/,
                             const uint64_t* /*values*/, const uint32_t* /*timeouts*/, int count) {
  if (count != 0) NotOffered(device, "external semaphores");
}

void oidnRetainSemaphore(void* /*semaphore*/) { NotOffered(nullptr, "external semaphores"); }

void oidnReleaseSemaphore(void* /*semaphore*/) { NotOffered(nullptr, "external semaphores"); }

void oidnExecuteSYCLFilterAsync(Filter* filter, const void* /*events*/, int /*count*/,
                                void* /*done*/) {
  Guard(filter, [] { Fail(Code::kInvalidOperation, "the filter is not on a SYCL device"); });
}

}  // namespace radeonml::oidn
