#include "session.h"

#include <algorithm>

namespace cuda_sim {

Compiled Compile(const std::string& source, const std::string& architecture) {
  const std::string text =
      "#define KERNEL(name) extern \"C\" __global__ void name(int* data, int n)\n"
      "struct alignas(16) Quad { int x, y, z, w; };\n" +
      source;
  const std::string target = "--gpu-architecture=" + architecture;
  const char* options[] = {target.c_str(), "-default-device", "--fmad=false", "--std=c++17",
                           "--no-cache"};
  nvrtcProgram program = nullptr;
  REQUIRE(nvrtcCreateProgram(&program, text.c_str(), "test", 0, nullptr, nullptr) == NVRTC_SUCCESS);
  const auto fetch = [&](auto get_size, auto get) {
    size_t size = 0;
    REQUIRE(get_size(program, &size) == NVRTC_SUCCESS);
    std::string bytes(size, '\0');
    REQUIRE(get(program, bytes.data()) == NVRTC_SUCCESS);
    return bytes;
  };
  Compiled compiled{nvrtcCompileProgram(program, std::size(options), options),
                    fetch(nvrtcGetProgramLogSize, nvrtcGetProgramLog),
                    fetch(nvrtcGetPTXSize, nvrtcGetPTX), fetch(nvrtcGetCUBINSize, nvrtcGetCUBIN)};
  nvrtcDestroyProgram(&program);
  return compiled;
}

Session::Session() {
  Ok(cuInit(0));
  Ok(cuCtxCreate(&context, nullptr, 0, 0));
  Ok(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
}

Session::~Session() { cuCtxDestroy(context); }

CUfunction Session::Kernel(const std::string& source, const char* name) {
  const char* architecture = std::getenv("CUDA_SIM_ARCH");
  const Compiled compiled =
      Compile(source, std::string("sm_") + (architecture != nullptr ? architecture : "80"));
  REQUIRE_MESSAGE(compiled.result == NVRTC_SUCCESS, compiled.log);
  Ok(cuModuleLoadData(&module, compiled.cubin.data()));
  CUfunction kernel = nullptr;
  Ok(cuModuleGetFunction(&kernel, module, name));
  return kernel;
}

CUresult Session::Launch(CUfunction kernel, unsigned groups, unsigned threads, CUdeviceptr data,
                         int n) {
  void* parameters[] = {&data, &n};
  return cuLaunchKernel(kernel, groups, 1, 1, threads, 1, 1, 0, stream, parameters, nullptr);
}

CUresult Session::Run(CUfunction kernel, unsigned groups, unsigned threads, CUdeviceptr data,
                      int n) {
  Ok(Launch(kernel, groups, threads, data, n));
  return cuStreamSynchronize(stream);
}

CUdeviceptr Session::Allocate(size_t words) {
  CUdeviceptr data = 0;
  Ok(cuMemAlloc(&data, words * sizeof(int)));
  return data;
}

int* Session::Pinned(size_t words) {
  void* data = nullptr;
  Ok(cuMemHostAlloc(&data, words * sizeof(int), 0));
  std::fill_n(static_cast<int*>(data), words, 0);
  return static_cast<int*>(data);
}

CUdeviceptr Session::Upload(const std::vector<int>& words) {
  const CUdeviceptr data = Allocate(words.size());
  Ok(cuMemcpyHtoDAsync(data, words.data(), words.size() * sizeof(int), stream));
  return data;
}

std::vector<int> Session::Download(CUdeviceptr data, size_t words) {
  std::vector<int> values(words);
  Ok(cuMemcpyDtoHAsync(values.data(), data, words * sizeof(int), stream));
  return values;
}

}  // namespace cuda_sim
