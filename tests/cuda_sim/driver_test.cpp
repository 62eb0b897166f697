// Contexts, memory, the order of work, modules and the controls.
#include <dlfcn.h>
#include <unistd.h>

#include <filesystem>
#include <set>
#include <thread>

#include "session.h"

namespace cuda_sim {
namespace {

namespace fs = std::filesystem;

/// Appends the digit n to a number, which so tells what ran, and in which order.
constexpr const char* kAppend = "KERNEL(append) { *data = *data * 10 + n; }";

struct ScratchFolder {
  ScratchFolder() { fs::create_directories(path); }
  ~ScratchFolder() { fs::remove_all(path); }

  std::multiset<std::string> Extensions() const {
    std::multiset<std::string> all;
    for (const auto& file : fs::directory_iterator(path)) all.insert(file.path().extension());
    return all;
  }

  fs::path path = fs::temp_directory_path() / ("cuda_sim_test." + std::to_string(getpid()));
};

TEST_CASE("nothing works until cuInit has succeeded") {
  // A copy of the library has a state of its own.
  const ScratchFolder folder;
  fs::copy_file(CUDA_SIM_LIBRARY, folder.path / "copy.so");
  void* library = dlopen((folder.path / "copy.so").c_str(), RTLD_NOW);
  REQUIRE(library != nullptr);
  const auto init = reinterpret_cast<decltype(&cuInit)>(dlsym(library, "cuInit"));
  const auto get = reinterpret_cast<decltype(&cuDeviceGet)>(dlsym(library, "cuDeviceGet"));
  {
    const ScopedSetting hidden("CUDA_VISIBLE_DEVICES", "");
    CHECK(init(0) == CUDA_ERROR_NO_DEVICE);
  }
  CUdevice device = -1;
  CHECK(get(&device, 0) == CUDA_ERROR_NOT_INITIALIZED);
  CHECK(init(0) == CUDA_SUCCESS);
  CHECK(get(&device, 0) == CUDA_SUCCESS);
  CHECK(get(&device, 1) == CUDA_ERROR_INVALID_DEVICE);
}

TEST_CASE_FIXTURE(Session, "an object's context must be current on the calling thread") {
  CUresult elsewhere = CUDA_SUCCESS;
  std::thread([&] { elsewhere = cuStreamSynchronize(stream); }).join();
  CHECK(elsewhere == CUDA_ERROR_INVALID_CONTEXT);
  {
    const Session other;
    CHECK(cuStreamSynchronize(stream) == CUDA_ERROR_INVALID_CONTEXT);
  }
  CHECK(cuStreamSynchronize(stream) == CUDA_SUCCESS);
  Ok(cuStreamDestroy(stream));
  CHECK(cuStreamSynchronize(stream) == CUDA_ERROR_INVALID_HANDLE);
}

TEST_CASE("the primary context, and what it owns, lasts until its last release") {
  CUcontext context = nullptr;
  CUdeviceptr data = 0;
  Ok(cuInit(0));
  Ok(cuDevicePrimaryCtxRetain(&context, 0));
  Ok(cuDevicePrimaryCtxRetain(&context, 0));
  CHECK(cuMemAlloc(&data, 4) == CUDA_ERROR_INVALID_CONTEXT);
  Ok(cuCtxPushCurrent(context));
  Ok(cuDevicePrimaryCtxRelease(0));
  Ok(cuMemAlloc(&data, 4));
  CHECK(cudaSimLive("memory") == 1);
  Ok(cuDevicePrimaryCtxRelease(0));
  CHECK(cudaSimLive("") == 0);
  CHECK(cuMemFree(data) == CUDA_ERROR_CONTEXT_IS_DESTROYED);
  CHECK(cuDevicePrimaryCtxRelease(0) == CUDA_ERROR_INVALID_CONTEXT);
  Ok(cuCtxPopCurrent(nullptr));
  CHECK(cuCtxPopCurrent(nullptr) == CUDA_ERROR_INVALID_CONTEXT);
}

TEST_CASE_FIXTURE(Session, "device memory starts as poison, and the host cannot read it") {
  const CUdeviceptr data = Allocate(2);
  CHECK(Download(data, 2) == std::vector{-1, -1});
  Ok(Run(Kernel(kAppend, "append"), 1, 1, data));
  int ends[2];
  REQUIRE(pipe(ends) == 0);
  // A system call reports what would end the process.
  CHECK(write(ends[1], reinterpret_cast<void*>(data), 4) == -1);
  CHECK(write(ends[1], Pinned(1), 4) == 4);
  close(ends[0]);
  close(ends[1]);
}

TEST_CASE_FIXTURE(Session, "a copy stays within live allocations") {
  const CUdeviceptr data = Allocate(2);
  int* pinned = Pinned(1);
  int words[3] = {};
  CHECK(cuMemcpyHtoD(data, words, 12) == CUDA_ERROR_INVALID_VALUE);
  CHECK(cuMemcpyDtoHAsync(pinned, data, 8, stream) == CUDA_ERROR_INVALID_VALUE);
  CHECK(cuMemcpyHtoD(OnDevice(words), words, 4) == CUDA_ERROR_INVALID_VALUE);
  CHECK(cuMemcpyDtoH(reinterpret_cast<void*>(data), data, 4) == CUDA_ERROR_INVALID_VALUE);
  CHECK(cuMemFree(data + 4) == CUDA_ERROR_INVALID_VALUE);
  Ok(cuMemcpyDtoHAsync(pinned, data, 4, stream));
  Ok(cuMemFree(data));
  CHECK(cuMemFree(data) == CUDA_ERROR_INVALID_VALUE);
  CHECK(cuMemcpyDtoH(words, data, 4) == CUDA_ERROR_INVALID_VALUE);
  CHECK(cuStreamSynchronize(stream) == CUDA_ERROR_ILLEGAL_ADDRESS);
}

TEST_CASE_FIXTURE(Session, "a copy reads and writes pinned memory only at the synchronisation") {
  const CUdeviceptr data = Allocate(1);
  int* pinned = Pinned(2);
  Ok(cuMemcpyHtoDAsync(data, pinned, 4, stream));
  Ok(cuMemcpyDtoHAsync(pinned + 1, data, 4, stream));
  pinned[0] = 5;
  CHECK(pinned[1] == 0);
  CHECK(cuStreamQuery(stream) == CUDA_ERROR_NOT_READY);
  Ok(cuStreamSynchronize(stream));
  CHECK(pinned[1] == 5);
}

TEST_CASE_FIXTURE(Session, "a synchronisation does only the work that it orders") {
  CUfunction append = Kernel(kAppend, "append");
  const int* number = Pinned(1);
  CUevent event = nullptr;
  CUstream other = nullptr;
  Ok(cuEventCreate(&event, 0));
  Ok(cuStreamCreate(&other, CU_STREAM_DEFAULT));
  Ok(Launch(append, 1, 1, OnDevice(number), 1));
  Ok(cuEventRecord(event, stream));
  Ok(Launch(append, 1, 1, OnDevice(number), 2));
  Ok(cuStreamSynchronize(other));
  Ok(cuStreamSynchronize(nullptr));
  CHECK(*number == 0);
  float time = 0;
  CHECK(cuEventElapsedTime(&time, event, event) == CUDA_ERROR_NOT_READY);
  SUBCASE("an event") { Ok(cuEventSynchronize(event)); }
  SUBCASE("the default stream, after a blocking one that waits for the event") {
    Ok(cuStreamWaitEvent(other, event, 0));
    Ok(cuStreamSynchronize(nullptr));
  }
  CHECK(*number == 1);
  Ok(cuCtxSynchronize());
  CHECK(*number == 12);
}

TEST_CASE_FIXTURE(Session, "nodes of a graph run last to first, unless they depend on each other") {
  const int* number = Pinned(1);
  CUfunction append = Kernel(kAppend, "append");
  CUgraph graph = nullptr;
  Ok(cuGraphCreate(&graph, 0));
  const auto add = [&](int digit, const std::vector<CUgraphNode>& after) {
    void* parameters[] = {static_cast<void*>(&number), &digit};
    const CUDA_KERNEL_NODE_PARAMS request{append, 1, 1, 1, 1, 1, 1, 0, parameters};
    CUgraphNode node = nullptr;
    Ok(cuGraphAddKernelNode(&node, graph, after.data(), after.size(), &request));
    return node;
  };
  CUgraphNode first = add(1, {});
  add(4, {add(2, {first}), add(3, {first})});
  CUgraphExec executable = nullptr;
  Ok(cuGraphInstantiateWithFlags(&executable, graph, 0));
  Ok(cuGraphDestroy(graph));
  Ok(cuGraphLaunch(executable, stream));
  Ok(cuGraphLaunch(executable, stream));
  CHECK(*number == 0);
  Ok(cuStreamSynchronize(stream));
  CHECK(*number == 13241324);

  Ok(cuModuleUnload(module));
  Ok(cuGraphLaunch(executable, stream));
  CHECK(cuStreamSynchronize(stream) == CUDA_ERROR_ILLEGAL_INSTRUCTION);
}

TEST_CASE_FIXTURE(Session, "a module must be built for the device") {
  const auto load = [&](const std::string& image) {
    return cuModuleLoadData(&module, image.data());
  };
  CHECK(load(Compile(kAppend, "sm_75").cubin) == CUDA_ERROR_NO_BINARY_FOR_GPU);
  CHECK(load(Compile(kAppend, "sm_86").cubin) == CUDA_ERROR_NO_BINARY_FOR_GPU);
  CHECK(load(Compile(kAppend, "compute_90").ptx) == CUDA_ERROR_NO_BINARY_FOR_GPU);
  CHECK(load("something else") == CUDA_ERROR_INVALID_IMAGE);
  CHECK(load(Compile(kAppend, "compute_75").ptx) == CUDA_SUCCESS);
  CUfunction kernel = nullptr;
  CHECK(cuModuleGetFunction(&kernel, module, "other") == CUDA_ERROR_NOT_FOUND);
  const ScopedSetting older("CUDA_SIM_DRIVER_VERSION", "13000");
  CHECK(load(Compile(kAppend, "compute_75").ptx) == CUDA_ERROR_UNSUPPORTED_PTX_VERSION);
}

TEST_CASE_FIXTURE(Session, "__CUDA_ARCH__ follows the architecture") {
  for (const int architecture : {75, 80, 90, 120}) {
    const ScopedSetting setting("CUDA_SIM_ARCH", std::to_string(architecture));
    int* word = Pinned(1);
    Ok(Run(Kernel("KERNEL(k) { *data = __CUDA_ARCH__; }", "k"), 1, 1, OnDevice(word)));
    CHECK(*word == architecture * 10);
  }
}

TEST_CASE("errors are the real compiler's") {
  const Compiled compiled =
      Compile("__shared__ int big[12289]; KERNEL(k) { big[n] = 1; *data = big[*data]; }");
  CHECK(compiled.result != NVRTC_SUCCESS);
  CHECK(compiled.log.find("too much shared data") != std::string::npos);
}

TEST_CASE_FIXTURE(Session, "a program is compiled for the host when it first runs, and once") {
  using Extensions = std::multiset<std::string>;
  const ScratchFolder folder;
  const ScopedSetting cache("CUDA_SIM_CACHE", folder.path);
  const ScopedSetting keep("CUDA_SIM_KEEP", folder.path);
  CUfunction append = Kernel(kAppend, "append");
  CHECK(folder.Extensions() == Extensions{".cu", ".cubin", ".image", ".log", ".ptx"});
  Ok(Run(append, 1, 1, Allocate(1)));
  Ok(Run(Kernel(kAppend, "append"), 1, 1, Allocate(1)));
  CHECK(folder.Extensions() == Extensions{".cu", ".cubin", ".image", ".log", ".ptx", ".so"});
}

TEST_CASE_FIXTURE(Session, "a program that runs for long is optimised, and stays strict") {
  const ScratchFolder folder;
  const ScopedSetting cache("CUDA_SIM_CACHE", folder.path);
  CUfunction count = Kernel(
      "KERNEL(count) { Quad q = *(Quad*)(data + n); __syncthreads(); data[4 + threadIdx.x] += q.x; "
      "}",
      "count");
  const CUdeviceptr data = Upload(std::vector(68, 1));
  int expected = 1;
  for (; folder.Extensions().count(".so") < 2; expected += 5000) Ok(Run(count, 5000, 64, data));
  CHECK(Download(data + 16, 64) == std::vector(64, expected));
  SUBCASE("alignment") { CHECK(Run(count, 1, 64, data, 1) == CUDA_ERROR_MISALIGNED_ADDRESS); }
  SUBCASE("range") { CHECK(Run(count, 1, 65, data) == CUDA_ERROR_ILLEGAL_ADDRESS); }
}

TEST_CASE_FIXTURE(Session, "a test can limit memory, and make a call fail") {
  const ScopedSetting memory("CUDA_SIM_MEMORY", "1");
  CUdeviceptr data = 0;
  Ok(cuMemAlloc(&data, 1 << 20));
  CHECK(cuMemAlloc(&data, 1) == CUDA_ERROR_OUT_OF_MEMORY);
  Ok(cuMemFree(data));

  cudaSimFail("cuMemAlloc", 2, CUDA_ERROR_UNKNOWN);
  const std::string third = std::to_string(cudaSimCalls("cuMemAlloc") + 3);
  const ScopedSetting fail("CUDA_SIM_FAIL", "cuMemAlloc:" + third + ":2");
  CHECK(cuMemAlloc(&data, 1) == CUDA_SUCCESS);
  CHECK(cuMemAlloc(&data, 1) == CUDA_ERROR_UNKNOWN);
  CHECK(cuMemAlloc(&data, 1) == CUDA_ERROR_OUT_OF_MEMORY);
  CHECK(cuMemAlloc(&data, 1) == CUDA_SUCCESS);
  CHECK(cudaSimLive("memory") == 2);
}

}  // namespace
}  // namespace cuda_sim
