// The binary interface of Open Image Denoise 2.5, in our own types. Programs compile against
// Intel's header, so this one is not installed.
#pragma once

#include <cstddef>
#include <cstdint>

namespace radeonml::oidn {

class Buffer;
class Device;
class Filter;

constexpr int kMajorVersion = 2;
constexpr int kMinorVersion = 5;
constexpr int kPatchVersion = 1;

// NOLINTBEGIN(performance-enum-size): they are C's enumerations.
enum class DeviceType : int { kDefault, kCpu, kSycl, kCuda, kHip, kMetal };
enum class Storage : int { kUndefined, kHost, kDevice, kManaged };
enum class Quality : int { kDefault = 0, kFast = 4, kBalanced = 5, kHigh = 6 };
enum class Code : int {
  kNone,
  kUnknown,
  kInvalidArgument,
  kInvalidOperation,
  kOutOfMemory,
  kUnsupportedHardware,
  kCancelled
};
// NOLINTEND(performance-enum-size)

/// A format is its number of channels, plus this if they are float16.
constexpr int kHalfFormats = 256;

using ErrorFunction = void (*)(void* user, Code code, const char* message);
using ProgressFunction = bool (*)(void* user, double fraction);

#if !defined(_WIN32)
#define RML_OIDN_API [[gnu::visibility("default")]]
#elif defined(RML_BUILD_OIDN)
#define RML_OIDN_API __declspec(dllexport)
#else
#define RML_OIDN_API
#endif

// None is noexcept: Intel's own programs throw from their error callbacks.
// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

RML_OIDN_API int oidnGetNumPhysicalDevices();
RML_OIDN_API bool oidnGetPhysicalDeviceBool(int id, const char* name);
RML_OIDN_API int oidnGetPhysicalDeviceInt(int id, const char* name);
RML_OIDN_API const char* oidnGetPhysicalDeviceString(int id, const char* name);
RML_OIDN_API const void* oidnGetPhysicalDeviceData(int id, const char* name, size_t* bytes);
RML_OIDN_API bool oidnIsCPUDeviceSupported();
RML_OIDN_API bool oidnIsCUDADeviceSupported(int ordinal);

RML_OIDN_API Device* oidnNewDevice(DeviceType type);
RML_OIDN_API Device* oidnNewDeviceByID(int id);
RML_OIDN_API Device* oidnNewDeviceByUUID(const void* uuid);
RML_OIDN_API Device* oidnNewCUDADevice(const int* ordinals, void* const* streams, int count);
RML_OIDN_API void oidnRetainDevice(Device* device);
RML_OIDN_API void oidnReleaseDevice(Device* device);
RML_OIDN_API void oidnSetDeviceBool(Device* device, const char* name, bool value);
RML_OIDN_API void oidnSetDeviceInt(Device* device, const char* name, int value);
RML_OIDN_API bool oidnGetDeviceBool(Device* device, const char* name);
RML_OIDN_API int oidnGetDeviceInt(Device* device, const char* name);
RML_OIDN_API void oidnSetDeviceErrorFunction(Device* device, ErrorFunction function, void* user);
RML_OIDN_API Code oidnGetDeviceError(Device* device, const char** message);
RML_OIDN_API void oidnCommitDevice(Device* device);
RML_OIDN_API void oidnSyncDevice(Device* device);

RML_OIDN_API Buffer* oidnNewBuffer(Device* device, size_t bytes);
RML_OIDN_API Buffer* oidnNewBufferWithStorage(Device* device, size_t bytes, Storage storage);
RML_OIDN_API Buffer* oidnNewSharedBuffer(Device* device, void* pointer, size_t bytes);
RML_OIDN_API size_t oidnGetBufferSize(Buffer* buffer);
RML_OIDN_API Storage oidnGetBufferStorage(Buffer* buffer);
RML_OIDN_API void* oidnGetBufferData(Buffer* buffer);
RML_OIDN_API void oidnReadBuffer(Buffer* buffer, size_t offset, size_t bytes, void* to);
RML_OIDN_API void oidnReadBufferAsync(Buffer* buffer, size_t offset, size_t bytes, void* to);
RML_OIDN_API void oidnWriteBuffer(Buffer* buffer, size_t offset, size_t bytes, const void* from);
RML_OIDN_API void oidnWriteBufferAsync(Buffer* buffer, size_t offset, size_t bytes,
                                       const void* from);
RML_OIDN_API void oidnRetainBuffer(Buffer* buffer);
RML_OIDN_API void oidnReleaseBuffer(Buffer* buffer);

RML_OIDN_API Filter* oidnNewFilter(Device* device, const char* type);
RML_OIDN_API void oidnRetainFilter(Filter* filter);
RML_OIDN_API void oidnReleaseFilter(Filter* filter);
RML_OIDN_API void oidnSetFilterImage(Filter* filter, const char* name, Buffer* buffer, int format,
                                     size_t width, size_t height, size_t offset,
                                     size_t pixel_stride, size_t row_stride);
RML_OIDN_API void oidnSetSharedFilterImage(Filter* filter, const char* name, void* pointer,
                                           int format, size_t width, size_t height, size_t offset,
                                           size_t pixel_stride, size_t row_stride);
RML_OIDN_API void oidnUnsetFilterImage(Filter* filter, const char* name);
RML_OIDN_API void oidnSetSharedFilterData(Filter* filter, const char* name, void* data,
                                          size_t bytes);
RML_OIDN_API void oidnUpdateFilterData(Filter* filter, const char* name);
RML_OIDN_API void oidnUnsetFilterData(Filter* filter, const char* name);
RML_OIDN_API void oidnSetFilterBool(Filter* filter, const char* name, bool value);
RML_OIDN_API bool oidnGetFilterBool(Filter* filter, const char* name);
RML_OIDN_API void oidnSetFilterInt(Filter* filter, const char* name, int value);
RML_OIDN_API int oidnGetFilterInt(Filter* filter, const char* name);
RML_OIDN_API void oidnSetFilterFloat(Filter* filter, const char* name, float value);
RML_OIDN_API float oidnGetFilterFloat(Filter* filter, const char* name);
RML_OIDN_API void oidnSetFilterProgressMonitorFunction(Filter* filter, ProgressFunction function,
                                                       void* user);
RML_OIDN_API void oidnCommitFilter(Filter* filter);
RML_OIDN_API void oidnExecuteFilter(Filter* filter);
RML_OIDN_API void oidnExecuteFilterAsync(Filter* filter);

// These ask for what we lack, and fail as they would on a machine without it.
RML_OIDN_API bool oidnIsSYCLDeviceSupported(const void* device);
RML_OIDN_API bool oidnIsHIPDeviceSupported(int ordinal);
RML_OIDN_API bool oidnIsMetalDeviceSupported(void* device);
RML_OIDN_API Device* oidnNewSYCLDevice(const void* queues, int count);
RML_OIDN_API Device* oidnNewHIPDevice(const int* ordinals, void* const* streams, int count);
RML_OIDN_API Device* oidnNewMetalDevice(void* const* queues, int count);
RML_OIDN_API Device* oidnNewDeviceByLUID(const void* luid);
RML_OIDN_API Device* oidnNewDeviceByPCIAddress(int domain, int bus, int device, int function);
RML_OIDN_API Buffer* oidnNewSharedBufferFromFD(Device* device, unsigned type, int descriptor,
                                               size_t bytes);
RML_OIDN_API Buffer* oidnNewSharedBufferFromWin32Handle(Device* device, unsigned type, void* handle,
                                                        const void* name, size_t bytes);
RML_OIDN_API Buffer* oidnNewSharedBufferFromMetal(Device* device, void* buffer);
RML_OIDN_API void* oidnNewSharedSemaphoreFromFD(Device* device, unsigned type, int descriptor);
RML_OIDN_API void* oidnNewSharedSemaphoreFromWin32Handle(Device* device, unsigned type,
                                                         void* handle, const void* name);
RML_OIDN_API void oidnSignalSemaphoresAsync(Device* device, void* const* semaphores,
                                            const uint64_t* values, int count);
RML_OIDN_API void oidnWaitSemaphoresAsync(Device* device, void* const* semaphores,
                                          const uint64_t* values, const uint32_t* timeouts,
                                          int count);
RML_OIDN_API void oidnRetainSemaphore(void* semaphore);
RML_OIDN_API void oidnReleaseSemaphore(void* semaphore);
RML_OIDN_API void oidnExecuteSYCLFilterAsync(Filter* filter, const void* events, int count,
                                             void* done);
}
// NOLINTEND(readability-identifier-naming)

}  // namespace radeonml::oidn
