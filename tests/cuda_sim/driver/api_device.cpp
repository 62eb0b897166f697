// Entry points: initialisation, the device and the names of errors.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <string>

#include "common/files.h"
#include "driver/driver.h"

using namespace cuda_sim;

namespace {

/// The figures that vary are those of a T4, an A100, an H100 and an RTX 5090.
int ByCard(int turing, int ampere, int hopper, int blackwell) {
  if (Architecture() < 90) return Architecture() < 80 ? turing : ampere;
  return Architecture() < 120 ? hopper : blackwell;
}

int Attribute(CUdevice_attribute attribute) {
  const int architecture = Architecture();
  switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: return architecture / 10;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR: return architecture % 10;
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT:
      return std::stoi(
          Setting("CUDA_SIM_MULTIPROCESSORS", std::to_string(ByCard(40, 108, 132, 170))));
    case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR: return ByCard(1024, 2048, 2048, 1536);
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR:
      return ByCard(64, 164, 228, 100) * 1024;
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN:
      return static_cast<int>(OptInSharedBytes());
    case CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE: return ByCard(4, 40, 50, 96) * 1024 * 1024;
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK: return kMaxSharedBytes;
    case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK: return kMaxThreads;
    case CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X: return kMaxBlock.x;
    case CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y: return kMaxBlock.y;
    case CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z: return kMaxBlock.z;
    case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X: return kMaxGrid.x;
    case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y: return kMaxGrid.y;
    case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z: return kMaxGrid.z;
    case CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK:
    case CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR: return 65536;
    case CU_DEVICE_ATTRIBUTE_WARP_SIZE: return 32;
    case CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING:
    case CU_DEVICE_ATTRIBUTE_CAN_MAP_HOST_MEMORY: return 1;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_MODE: return std::stoi(Setting("CUDA_SIM_COMPUTE_MODE", "0"));
    case CU_DEVICE_ATTRIBUTE_INTEGRATED:
    case CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT:
    case CU_DEVICE_ATTRIBUTE_PCI_BUS_ID:
    case CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID:
    case CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID: return 0;
    default: throw Failure(CUDA_ERROR_INVALID_VALUE, "the stand-in lacks this attribute");
  }
}

struct ErrorText {
  CUresult code;
  const char* name;
  const char* description;
};

#define ERROR_TEXT(name, description) {CUDA_ERROR_##name, "CUDA_ERROR_" #name, description}
constexpr ErrorText kErrors[] = {
    {CUDA_SUCCESS, "CUDA_SUCCESS", "no error"},
    ERROR_TEXT(INVALID_VALUE, "invalid argument"),
    ERROR_TEXT(OUT_OF_MEMORY, "out of memory"),
    ERROR_TEXT(NOT_INITIALIZED, "initialization error"),
    ERROR_TEXT(DEINITIALIZED, "driver shutting down"),
    ERROR_TEXT(STUB_LIBRARY, "CUDA driver is a stub library"),
    ERROR_TEXT(DEVICE_UNAVAILABLE, "the device is busy or unavailable"),
    ERROR_TEXT(NO_DEVICE, "no CUDA-capable device is detected"),
    ERROR_TEXT(INVALID_DEVICE, "invalid device ordinal"),
    ERROR_TEXT(INVALID_IMAGE, "device kernel image is invalid"),
    ERROR_TEXT(INVALID_CONTEXT, "invalid device context"),
    ERROR_TEXT(NO_BINARY_FOR_GPU, "no kernel image is available for execution on the device"),
    ERROR_TEXT(ECC_UNCORRECTABLE, "uncorrectable ECC error encountered"),
    ERROR_TEXT(INVALID_PTX, "a PTX JIT compilation failed"),
    ERROR_TEXT(JIT_COMPILER_NOT_FOUND, "JIT compiler not found"),
    ERROR_TEXT(UNSUPPORTED_PTX_VERSION, "the PTX was compiled with an unsupported toolchain"),
    ERROR_TEXT(SHARED_OBJECT_INIT_FAILED, "shared object initialization failed"),
    ERROR_TEXT(INVALID_HANDLE, "invalid resource handle"),
    ERROR_TEXT(NOT_FOUND, "named symbol not found"),
    ERROR_TEXT(NOT_READY, "device not ready"),
    ERROR_TEXT(ILLEGAL_ADDRESS, "an illegal memory access was encountered"),
    ERROR_TEXT(LAUNCH_OUT_OF_RESOURCES, "too many resources requested for launch"),
    ERROR_TEXT(LAUNCH_TIMEOUT, "the launch timed out and was terminated"),
    ERROR_TEXT(CONTEXT_IS_DESTROYED, "context is destroyed"),
    ERROR_TEXT(ILLEGAL_INSTRUCTION, "an illegal instruction was encountered"),
    ERROR_TEXT(MISALIGNED_ADDRESS, "misaligned address"),
    ERROR_TEXT(LAUNCH_FAILED, "unspecified launch failure"),
    ERROR_TEXT(NOT_SUPPORTED, "operation not supported"),
    ERROR_TEXT(SYSTEM_DRIVER_MISMATCH, "the display driver and the CUDA driver do not match"),
    ERROR_TEXT(UNKNOWN, "unknown error")};

CUresult GetText(CUresult code, const char* ErrorText::* field, const char** text) {
  if (text == nullptr) return CUDA_ERROR_INVALID_VALUE;
  const auto* found = std::ranges::find(kErrors, code, &ErrorText::code);
  *text = found == std::end(kErrors) ? nullptr : found->*field;
  return *text == nullptr ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS;
}

}  // namespace

size_t cuda_sim::OptInSharedBytes() { return ByCard(64, 163, 227, 99) * size_t{1024}; }

CUresult cuGetErrorName(CUresult code, const char** name) {
  return GetText(code, &ErrorText::name, name);
}

CUresult cuGetErrorString(CUresult code, const char** description) {
  return GetText(code, &ErrorText::description, description);
}

CUresult cuInit(unsigned flags) {
  return GuardBeforeInit(__func__, [&] {
    Require(flags == 0, CUDA_ERROR_INVALID_VALUE, "the flags are not 0");
    const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
    Require(visible == nullptr || visible[0] == '0', CUDA_ERROR_NO_DEVICE,
            "CUDA_VISIBLE_DEVICES hides the device");
    Initialise();
  });
}

CUresult cuDriverGetVersion(int* version) {
  return GuardBeforeInit(__func__, [&] { Deref(version) = DriverVersion(); });
}

// Without --no-cache, NVRTC calls this to reach the driver's cache, and crashes if it is absent.
CUresult cuGetExportTable(const void** /*table*/, const CUuuid* /*id*/) {
  return CUDA_ERROR_NOT_SUPPORTED;
}

CUresult cuDeviceGetCount(int* count) {
  return Guard(__func__, [&](Driver&) { Deref(count) = 1; });
}

CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  return Guard(__func__, [&](Driver&) {
    RequireDevice(ordinal);
    Deref(device) = 0;
  });
}

CUresult cuDeviceGetName(char* name, int size, CUdevice device) {
  return Guard(__func__, [&](Driver&) {
    RequireDevice(device);
    Require(size > 0, CUDA_ERROR_INVALID_VALUE, "there is no room for the name");
    std::snprintf(&Deref(name), size, "%s",
                  Setting("CUDA_SIM_NAME", "CUDA stand-in (not a GPU)").c_str());
  });
}

CUresult cuDeviceGetUuid(CUuuid* uuid, CUdevice device) {
  return Guard(__func__, [&](Driver&) {
    RequireDevice(device);
    Deref(uuid) = {"CUDA stand-in 0"};
  });
}

// As on Windows.
CUresult cuDeviceGetLuid(char* luid, unsigned* nodes, CUdevice device) {
  return Guard(__func__, [&](Driver&) {
    RequireDevice(device);
    std::ranges::copy(std::string_view("stand-in"), &Deref(luid));
    Deref(nodes) = 1;
  });
}

CUresult cuDeviceTotalMem(size_t* bytes, CUdevice device) {
  return Guard(__func__, [&](Driver&) {
    RequireDevice(device);
    Deref(bytes) = MemoryBytes();
  });
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice device) {
  return Guard(__func__, [&](Driver&) {
    RequireDevice(device);
    Deref(value) = Attribute(attribute);
  });
}
