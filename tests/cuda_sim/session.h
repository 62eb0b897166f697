#pragma once

#include <cuda.h>
#include <doctest/doctest.h>
#include <nvrtc.h>

#include <cstdlib>
#include <optional>
#include <string>
#include <vector>

#include "controls.h"

namespace cuda_sim {

inline void Ok(CUresult result) {
  const std::string why = cudaSimLastError();
  REQUIRE_MESSAGE(result == CUDA_SUCCESS, why);
}

inline bool LastErrorSays(const char* text) {
  return std::string(cudaSimLastError()).find(text) != std::string::npos;
}

/// Sets an environment variable for a scope.
class ScopedSetting {
 public:
  ScopedSetting(const char* name, const std::string& value) : name_(name) {
    if (const char* old = std::getenv(name)) old_ = old;
    setenv(name, value.c_str(), 1);
  }
  ScopedSetting(const ScopedSetting&) = delete;
  ScopedSetting& operator=(const ScopedSetting&) = delete;
  ~ScopedSetting() { old_ ? setenv(name_, old_->c_str(), 1) : unsetenv(name_); }

 private:
  const char* name_;
  std::optional<std::string> old_;
};

struct Compiled {
  nvrtcResult result;
  std::string log, ptx, cubin;
};

/// In `source`, `KERNEL(name)` begins a kernel with the parameters `int* data, int n`.
Compiled Compile(const std::string& source, const std::string& architecture = "sm_80");

/// A context of its own, which is current, and a non-blocking stream.
class Session {
 public:
  Session();
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();

  CUfunction Kernel(const std::string& source, const char* name);
  CUresult Launch(CUfunction kernel, unsigned groups, unsigned threads, CUdeviceptr data,
                  int n = 0);
  /// Launches and waits.
  CUresult Run(CUfunction kernel, unsigned groups, unsigned threads, CUdeviceptr data, int n = 0);

  CUdeviceptr Allocate(size_t words);
  /// Pinned memory that holds zeros. Kernels reach it too, at `OnDevice`.
  int* Pinned(size_t words);
  CUdeviceptr Upload(const std::vector<int>& words);
  std::vector<int> Download(CUdeviceptr data, size_t words);

  CUcontext context = nullptr;
  CUstream stream = nullptr;
  CUmodule module = nullptr;  ///< Of the last `Kernel`.
};

inline CUdeviceptr OnDevice(const void* pointer) { return reinterpret_cast<CUdeviceptr>(pointer); }

}  // namespace cuda_sim
