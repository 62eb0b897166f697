#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "driver/failure.h"
#include "driver/fiber.h"
#include "driver/memory.h"
#include "driver/program.h"

namespace cuda_sim {

// The limits that every architecture here shares.
inline constexpr Dim3 kMaxGrid = {0x7FFFFFFF, 65535, 65535};
inline constexpr Dim3 kMaxBlock = {1024, 1024, 64};
inline constexpr size_t kMaxThreads = 1024;

/// A kernel, its sizes and a copy of its parameters.
class Launch {
 public:
  /// Throws if the driver would refuse the launch.
  Launch(std::shared_ptr<Program> program, size_t kernel, const CUDA_KERNEL_NODE_PARAMS& request);

  /// Returns the time taken, without that of compiling. Throws if the kernel faults.
  Seconds Run(const Memory& memory, Stacks& stacks) const;

 private:
  const Signature& signature() const { return program_->kernels()[kernel_]; }
  void CopyParameters(const CUDA_KERNEL_NODE_PARAMS& request);
  /// Runs groups from `next` on, until they end or the program has better code.
  Seconds RunSome(uint64_t& next, const Memory& memory, Stacks& stacks) const;

  std::shared_ptr<Program> program_;
  size_t kernel_;
  Dim3 grid_, block_;
  size_t dynamic_bytes_;
  /// A pointer to each parameter, and then their values.
  std::shared_ptr<void*[]> parameters_;
  size_t parameter_words_ = 0;
};

}  // namespace cuda_sim
