#pragma once

// The entry points that this header declares are what the library exports.
#pragma GCC visibility push(default)
#include <cuda.h>
#pragma GCC visibility pop

#include <stdexcept>
#include <string>

namespace cuda_sim {

/// What an entry point returns, and why.
class Failure : public std::runtime_error {
 public:
  Failure(CUresult code, const std::string& why) : std::runtime_error(why), code_(code) {}
  CUresult code() const { return code_; }

 private:
  CUresult code_;
};

inline void Require(bool holds, CUresult code, const char* otherwise) {
  if (!holds) throw Failure(code, otherwise);
}

/// What a pointer argument points to.
template <typename T>
T& Deref(T* pointer) {
  Require(pointer != nullptr, CUDA_ERROR_INVALID_VALUE, "a pointer is null");
  return *pointer;
}

}  // namespace cuda_sim
