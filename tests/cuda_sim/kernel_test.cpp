// Kernels: their memory, their threads and their limits.
#include <bit>

#include "session.h"

namespace cuda_sim {
namespace {

constexpr const char* kSource = R"cuda(
__shared__ int words[64];
__shared__ int flag;
const int kTable[3] = {5, 6, 7};

KERNEL(load) { data[0] = data[n]; }
KERNEL(store) { data[n] = 1; }
KERNEL(load_int) { data[0] = *(int*)((char*)data + n); }
KERNEL(load_quad) { Quad q = *(Quad*)(data + n); data[0] = q.x + q.w; }
KERNEL(store_shared_quad) { *(Quad*)(words + n) = Quad{}; data[0] = words[n / 2]; }
KERNEL(load_shared) { data[0] = words[n]; }
KERNEL(divide) { data[0] = data[0] / n; }
KERNEL(look_up) { data[0] = kTable[n]; }
KERNEL(fresh) {
  data[blockIdx.x * 2] = words[n];
  data[blockIdx.x * 2 + 1] = flag;
  words[n] = flag = 3;
}

// Reads the slot of the thread `n & 63` away, after a barrier (64), a __syncwarp (128) or neither.
KERNEL(exchange) {
  words[threadIdx.x] = threadIdx.x;
  if (n & 64) __syncthreads();
  if (n & 128) __syncwarp();
  data[blockIdx.x * 64 + threadIdx.x] = words[threadIdx.x ^ (n & 63)];
}
KERNEL(two_barriers) {
  if (threadIdx.x < n) {
    __syncthreads();
  } else {
    __syncthreads();
  }
}
KERNEL(some_exit) {
  if (threadIdx.x >= n) return;
  __syncthreads();
  data[threadIdx.x] = __shfl_xor_sync(~0u, threadIdx.x, 1);
}
KERNEL(shuffle_or_barrier) {
  if (threadIdx.x < n) data[0] = __shfl_xor_sync(~0u, n, 1);
  __syncthreads();
}
KERNEL(warp_sums) {
  long long sum = (1ll << 40) + threadIdx.x;
  for (int mask = 16; mask > 0; mask /= 2) sum += __shfl_xor_sync(~0u, sum, mask);
  atomicMin(&data[threadIdx.x / 32], int(sum) + int(sum >> 40));
}
KERNEL(maths) {
  float* x = (float*)data;
  x[0] = fma(x[0], x[0], -1.0f);
  x[1] = x[1] * x[1] - 1.0f;
  x[2] = min(x[2], 4.0f);
  x[3] = max(x[3], 0.0f);
  x[4] = rint(x[4]);
}

namespace scope {
struct Arguments { int* data; long long a; float b; };
extern "C" __global__ void __launch_bounds__(64) by_value(const Arguments p) {
  p.data[blockIdx.y * 2 + threadIdx.z] = p.a + p.b + gridDim.y * blockIdx.y + threadIdx.z;
}
extern "C" __global__ void by_reference(const Arguments& p) { *p.data = p.a; }
}
)cuda";

struct Kernels : Session {
  CUresult Try(const char* name, int n, unsigned threads = 1) {
    return Run(Kernel(kSource, name), 1, threads, Allocate(65), n);
  }
  /// How many threads of each of two groups read a slot before it was written.
  std::vector<int> StaleReads(int n) {
    const CUdeviceptr data = Allocate(128);
    Ok(Run(Kernel(kSource, "exchange"), 2, 64, data, n));
    std::vector<int> stale(2);
    const std::vector<int> read = Download(data, 128);
    for (int i = 0; i < 128; i++) stale[i / 64] += read[i] != (i % 64 ^ (n & 63)) ? 1 : 0;
    return stale;
  }
};

TEST_CASE_FIXTURE(Kernels, "an access outside an object is an illegal address") {
  Ok(Try("load", 64));
  Ok(Try("load_shared", 63));
  CUresult result = CUDA_SUCCESS;
  SUBCASE("a load past the end") { result = Try("load", 65); }
  SUBCASE("a store before the beginning") { result = Try("store", -1); }
  SUBCASE("a quad across the end") { result = Try("load_quad", 64); }
  SUBCASE("shared memory") { result = Try("load_shared", 64); }
  SUBCASE("a null pointer") { result = Run(Kernel(kSource, "store"), 1, 1, 0); }
  SUBCASE("host memory") {
    int word = 0;
    result = Run(Kernel(kSource, "store"), 1, 1, OnDevice(&word));
    CHECK(word == 0);
  }
  SUBCASE("memory that is freed before the kernel runs") {
    const CUdeviceptr data = Allocate(1);
    Ok(Launch(Kernel(kSource, "store"), 1, 1, data));
    Ok(cuMemFree(data));
    Allocate(1);
    result = cuStreamSynchronize(stream);
  }
  CHECK(result == CUDA_ERROR_ILLEGAL_ADDRESS);
}

TEST_CASE_FIXTURE(Kernels, "a misaligned access faults") {
  Ok(Try("load_quad", 4));
  SUBCASE("4 bytes") { CHECK(Try("load_int", 2) == CUDA_ERROR_MISALIGNED_ADDRESS); }
  SUBCASE("16 bytes") { CHECK(Try("load_quad", 2) == CUDA_ERROR_MISALIGNED_ADDRESS); }
  SUBCASE("shared") { CHECK(Try("store_shared_quad", 2) == CUDA_ERROR_MISALIGNED_ADDRESS); }
}

TEST_CASE_FIXTURE(Kernels, "a division by zero fails the launch, and not the process") {
  CHECK(Try("divide", 0) == CUDA_ERROR_LAUNCH_FAILED);
}

TEST_CASE_FIXTURE(Kernels, "a fault sticks to its context alone") {
  CHECK(Try("load", 65) == CUDA_ERROR_ILLEGAL_ADDRESS);
  CUdeviceptr data = 0;
  CHECK(cuMemAlloc(&data, 4) == CUDA_ERROR_ILLEGAL_ADDRESS);
  CHECK(cuCtxSynchronize() == CUDA_ERROR_ILLEGAL_ADDRESS);
  CHECK(Kernels().Try("load", 0) == CUDA_SUCCESS);
}

TEST_CASE_FIXTURE(Kernels, "shared memory is poison in every group, and a constant table is not") {
  const CUdeviceptr data = Allocate(6);
  Ok(Run(Kernel(kSource, "fresh"), 3, 1, data, 9));
  CHECK(Download(data, 6) == std::vector(6, -1));
  Ok(Run(Kernel(kSource, "look_up"), 1, 1, data, 2));
  CHECK(Download(data, 1)[0] == 7);
}

TEST_CASE_FIXTURE(Kernels, "a missing barrier or __syncwarp gives wrong values") {
  CHECK(StaleReads(32 | 64) == std::vector{0, 0});
  CHECK(StaleReads(32 | 128) == std::vector{32, 32});
  CHECK(StaleReads(1 | 128) == std::vector{0, 0});
  CHECK(StaleReads(1) == std::vector{32, 32});
}

TEST_CASE_FIXTURE(Kernels, "neighbouring groups run their warps in opposite orders") {
  const CUdeviceptr data = Allocate(128);
  Ok(Run(Kernel(kSource, "exchange"), 2, 64, data, 32));
  const std::vector<int> read = Download(data, 128);
  CHECK(std::vector{read[0], read[32], read[64], read[96]} == std::vector{-1, 0, 32, -1});
}

TEST_CASE_FIXTURE(Kernels, "threads that wait in different places fault") {
  Ok(Try("two_barriers", 64, 64));
  Ok(Try("shuffle_or_barrier", 32, 64));
  SUBCASE("barriers") { CHECK(Try("two_barriers", 32, 64) == CUDA_ERROR_LAUNCH_FAILED); }
  SUBCASE("a shuffle") {
    CHECK(Try("shuffle_or_barrier", 16, 64) == CUDA_ERROR_ILLEGAL_INSTRUCTION);
  }
}

TEST_CASE_FIXTURE(Kernels, "nothing waits for an exited thread, whose registers are poison") {
  const CUdeviceptr data = Allocate(3);
  Ok(Run(Kernel(kSource, "some_exit"), 1, 64, data, 3));
  CHECK(Download(data, 3) == std::vector{1, 0, -1});
}

TEST_CASE_FIXTURE(Kernels, "shuffles sum a warp") {
  const CUdeviceptr data = Upload({9999, 9999, 5});
  Ok(Run(Kernel(kSource, "warp_sums"), 2, 96, data));
  CHECK(Download(data, 3) == std::vector{496 + 32, 1520 + 32, 5});
}

TEST_CASE_FIXTURE(Kernels, "only fma fuses, and min and max are those of PTX") {
  const auto bits = [](float x) { return std::bit_cast<int>(x); };
  const int near_one = bits(1 + 0x1p-13F);
  const CUdeviceptr data = Upload({near_one, near_one, -1, bits(-0.0F), bits(2.5F)});
  Ok(Run(Kernel(kSource, "maths"), 1, 1, data));
  CHECK(Download(data, 5) ==
        std::vector{bits(0x1p-12F + 0x1p-26F), bits(0x1p-12F), bits(4), 0, bits(2)});
}

TEST_CASE_FIXTURE(Kernels, "a structure is passed by value or by reference") {
  struct {
    CUdeviceptr data;
    long long a;
    float b;
  } arguments{Allocate(4), 100, 20};
  void* parameters[] = {&arguments};
  Ok(cuLaunchKernel(Kernel(kSource, "by_value"), 1, 2, 1, 1, 1, 2, 0, stream, parameters, nullptr));
  arguments.a = 8;  // The launch has its own copy.
  CHECK(Download(arguments.data, 4) == std::vector{120, 121, 122, 123});

  const CUdeviceptr buffer = Allocate(6);
  Ok(cuMemcpyHtoDAsync(buffer, &arguments, sizeof arguments, stream));
  Ok(Run(Kernel(kSource, "by_reference"), 1, 1, buffer));
  CHECK(Download(arguments.data, 1)[0] == 8);
}

TEST_CASE_FIXTURE(Kernels, "a launch beyond a limit is refused, and leaves the context sound") {
  CUfunction kernel = Kernel(kSource, "load_shared");
  CUdeviceptr data = Allocate(1);
  int n = 0;
  void* parameters[] = {&data, &n};
  const auto launch = [&](unsigned grid_y, unsigned block_z, unsigned shared, void** given) {
    return cuLaunchKernel(kernel, 1, grid_y, 1, 1, 1, block_z, shared, stream, given, nullptr);
  };
  CHECK(Launch(kernel, 0, 1, data) == CUDA_ERROR_INVALID_VALUE);
  CHECK(Launch(kernel, 1U << 31U, 1, data) == CUDA_ERROR_INVALID_VALUE);
  CHECK(Launch(kernel, 1, 1025, data) == CUDA_ERROR_INVALID_VALUE);
  CHECK(Launch(Kernel(kSource, "by_value"), 1, 65, data) == CUDA_ERROR_INVALID_VALUE);
  CHECK(launch(65536, 1, 0, parameters) == CUDA_ERROR_INVALID_VALUE);
  CHECK(launch(1, 65, 0, parameters) == CUDA_ERROR_INVALID_VALUE);
  CHECK(launch(1, 1, 49153, parameters) == CUDA_ERROR_INVALID_VALUE);
  CHECK(launch(1, 1, 0, nullptr) == CUDA_ERROR_INVALID_VALUE);
  CHECK(Run(Kernel(kSource, "two_barriers"), 1, 1024, data) == CUDA_SUCCESS);
}

}  // namespace
}  // namespace cuda_sim
