// The functions of NVIDIA's driver and of NVRTC, as tables. Both are opened at run time, so the
// library loads on a machine that has neither.
#pragma once

#include <cudaTypedefs.h>
#include <nvrtc.h>

#include <filesystem>
#include <string>
#include <string_view>

#include "device/shared_library.h"

namespace radeonml::device::cuda {

/// As the driver numbers versions: 12.0.
inline constexpr int kOldestDriver = 12000;
std::string VersionText(int version);

// X(name, suffix, version) is the symbol "cu" name suffix, of the type that CUDA `version` gave it.
// The macros of cuda.h would name the newest revision of each, which an older driver lacks.
#define RML_DRIVER_FUNCTIONS(X)               \
  X(CtxGetDevice, , 2000)                     \
  X(CtxPopCurrent, _v2, 4000)                 \
  X(CtxPushCurrent, _v2, 4000)                \
  X(DestroyExternalMemory, , 10000)           \
  X(DestroyExternalSemaphore, , 10000)        \
  X(DeviceGet, , 2000)                        \
  X(DeviceGetAttribute, , 2000)               \
  X(DeviceGetCount, , 2000)                   \
  X(DeviceGetLuid, , 10000)                   \
  X(DeviceGetName, , 2000)                    \
  X(DeviceGetUuid, _v2, 11040)                \
  X(DevicePrimaryCtxRelease, _v2, 11000)      \
  X(DevicePrimaryCtxRetain, , 7000)           \
  X(DeviceTotalMem, _v2, 3020)                \
  X(DriverGetVersion, , 2020)                 \
  X(EventCreate, , 2000)                      \
  X(EventDestroy, _v2, 4000)                  \
  X(EventElapsedTime, , 2000)                 \
  X(EventQuery, , 2000)                       \
  X(EventRecord, , 2000)                      \
  X(EventRecordWithFlags, , 11010)            \
  X(EventSynchronize, , 2000)                 \
  X(ExternalMemoryGetMappedBuffer, , 10000)   \
  X(FuncSetAttribute, , 9000)                 \
  X(GetErrorName, , 6000)                     \
  X(GetErrorString, , 6000)                   \
  X(GraphAddEmptyNode, , 10000)               \
  X(GraphAddEventRecordNode, , 11010)         \
  X(GraphAddKernelNode, _v2, 12000)           \
  X(GraphCreate, , 10000)                     \
  X(GraphDestroy, , 10000)                    \
  X(GraphExecDestroy, , 10000)                \
  X(GraphInstantiateWithFlags, , 11040)       \
  X(GraphLaunch, , 10000)                     \
  X(GraphUpload, , 11010)                     \
  X(ImportExternalMemory, , 10000)            \
  X(ImportExternalSemaphore, , 10000)         \
  X(Init, , 2000)                             \
  X(LaunchKernel, , 4000)                     \
  X(MemAlloc, _v2, 3020)                      \
  X(MemFree, _v2, 3020)                       \
  X(MemFreeHost, , 2000)                      \
  X(MemHostAlloc, , 2020)                     \
  X(MemcpyDtoHAsync, _v2, 3020)               \
  X(MemcpyHtoDAsync, _v2, 3020)               \
  X(ModuleGetFunction, , 2000)                \
  X(ModuleLoadData, , 2000)                   \
  X(ModuleUnload, , 2000)                     \
  X(PointerGetAttributes, , 7000)             \
  X(SignalExternalSemaphoresAsync, , 10000)   \
  X(StreamCreate, , 2000)                     \
  X(StreamDestroy, _v2, 4000)                 \
  X(StreamGetCtx, , 9020)                     \
  X(StreamIsCapturing, , 10000)               \
  X(StreamSynchronize, , 2000)                \
  X(ThreadExchangeStreamCaptureMode, , 10010) \
  X(WaitExternalSemaphoresAsync, , 10000)

// X(name) is the symbol "nvrtc" name.
#define RML_NVRTC_FUNCTIONS(X) \
  X(CompileProgram)            \
  X(CreateProgram)             \
  X(DestroyProgram)            \
  X(GetCUBIN)                  \
  X(GetCUBINSize)              \
  X(GetErrorString)            \
  X(GetNumSupportedArchs)      \
  X(GetPTX)                    \
  X(GetPTXSize)                \
  X(GetProgramLog)             \
  X(GetProgramLogSize)         \
  X(GetSupportedArchs)         \
  X(Version)

struct Driver {
  /// Opens the driver in `folder`, or where the system looks if that is empty, and starts it.
  /// Throws `kDeviceNotFound` with the reason.
  static Driver Load(const std::filesystem::path& folder);

  /// Throws if `result` is an error. `action` completes "CUDA could not".
  void Check(CUresult result, std::string_view action) const;

  int version = 0;
#define RML_DECLARE_FUNCTION(name, suffix, version) PFN_cu##name##_v##version name = nullptr;
  RML_DRIVER_FUNCTIONS(RML_DECLARE_FUNCTION)
  RML_DECLARE_FUNCTION(GraphAddDependencies, _v2, 12030)  ///< Null in an older driver.
#undef RML_DECLARE_FUNCTION
};

struct Nvrtc {
  /// Throws `kDeviceNotFound` if `library` lacks a function.
  static Nvrtc Bind(const SharedLibrary& library);

  /// Throws if `result` is an error. `action` completes "NVRTC could not", and `log` follows.
  void Check(nvrtcResult result, std::string_view action, std::string_view log = {}) const;
  /// "sm_86" for `architecture` 86. For a card that this NVRTC does not know, it is the PTX of an
  /// earlier one, such as "compute_90", which the driver compiles further.
  std::string TargetFor(int architecture) const;

  int version = 0;  ///< Numbered as the driver's.
// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a name being declared.
#define RML_DECLARE_FUNCTION(name) decltype(&nvrtc##name) name = nullptr;
  RML_NVRTC_FUNCTIONS(RML_DECLARE_FUNCTION)
#undef RML_DECLARE_FUNCTION
};

}  // namespace radeonml::device::cuda
