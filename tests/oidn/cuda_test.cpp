// The drop-in's CUDA device, on the stand-in driver.

#include <cuda.h>

#include <array>

#include "oidn/support.h"

namespace radeonml::oidn {
namespace {

/// The application's stream. Its context is not left current.
struct Stream {
  Stream() {
    REQUIRE(cuInit(0) == CUDA_SUCCESS);
    REQUIRE(cuDevicePrimaryCtxRetain(&context, 0) == CUDA_SUCCESS);
    cuCtxPushCurrent(context);
    REQUIRE(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING) == CUDA_SUCCESS);
    REQUIRE(cuMemAlloc(&memory, 2 * kBytes + 4) == CUDA_SUCCESS);
    cuCtxPopCurrent(&context);
  }
  ~Stream() {
    cuCtxPushCurrent(context);
    cuMemFree(memory);
    cuStreamDestroy(stream);
    cuCtxPopCurrent(&context);
    cuDevicePrimaryCtxRelease(0);
  }
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;

  Device* NewDevice() const {
    const int card = 0;
    void* handle = stream;
    return oidnNewCUDADevice(&card, &handle, 1);
  }

  CUcontext context = nullptr;
  CUstream stream = nullptr;
  CUdeviceptr memory = 0;
};

TEST_CASE("a run is ordered on the caller's stream, and equals one on host pointers") {
  const Floats noise = Noise();
  const Floats wanted = Rig().Denoised(noise);
  REQUIRE(oidnIsCUDADeviceSupported(0));
  const Stream own;
  const Rig rig(own.NewDevice());
  CHECK(oidnGetDeviceInt(rig.device, "type") == static_cast<int>(DeviceType::kCuda));
  const CUdeviceptr color = own.memory + 4;
  rig.Share("color", reinterpret_cast<void*>(color));
  for (const CUdeviceptr output : {color + kBytes, color}) {
    rig.Share("output", reinterpret_cast<void*>(output));
    REQUIRE(rig.Committed() == Code::kNone);
    Floats result(kValues);
    CUcontext popped = nullptr;
    cuCtxPushCurrent(own.context);
    cuMemcpyHtoDAsync(color, noise.data(), kBytes, own.stream);
    oidnExecuteFilterAsync(rig.filter);
    cuMemcpyDtoHAsync(result.data(), output, kBytes, own.stream);
    CHECK(cuStreamSynchronize(own.stream) == CUDA_SUCCESS);
    cuCtxPopCurrent(&popped);
    CHECK(result == wanted);
  }
}

TEST_CASE("buffers of each storage hold what is written, and plain host memory is refused") {
  const Rig rig(oidnNewDevice(DeviceType::kCuda));
  Floats noise = Noise();
  for (const Storage storage : {Storage::kHost, Storage::kDevice}) {
    Buffer* buffer = oidnNewBufferWithStorage(rig.device, kBytes, storage);
    Buffer* shared = oidnNewSharedBuffer(rig.device, oidnGetBufferData(buffer), kBytes);
    CHECK(oidnGetBufferStorage(shared) == storage);
    std::array<float, 2> part{};
    oidnWriteBuffer(buffer, 0, kBytes, noise.data());
    oidnReadBuffer(shared, 8, sizeof part, part.data());
    CHECK(part == std::array{noise[2], noise[3]});
    oidnReleaseBuffer(shared);
    oidnReleaseBuffer(buffer);
  }
  CHECK_FALSE(oidnGetDeviceBool(rig.device, "systemMemorySupported"));
  CHECK(rig.Taken() == Code::kNone);
  rig.Share("color", noise.data());
  CHECK(rig.Taken() == Code::kInvalidArgument);
}

}  // namespace
}  // namespace radeonml::oidn
