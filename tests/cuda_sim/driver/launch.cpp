#include "driver/launch.h"

#include <fmt/format.h>

#include <chrono>
#include <cstring>
#include <fstream>
#include <utility>

#include "common/files.h"
#include "driver/group.h"
#include "driver/reach.h"

namespace cuda_sim {
namespace {

uint64_t Count(Dim3 size) { return uint64_t{size.x} * size.y * size.z; }

bool Fits(Dim3 size, Dim3 limit) {
  return size.x <= limit.x && size.y <= limit.y && size.z <= limit.z && Count(size) > 0;
}

/// The pointers that cover `bytes`, in pairs, so that what follows is aligned for any type.
size_t Words(size_t bytes) { return (bytes + 15) / 16 * 2; }

}  // namespace

Launch::Launch(std::shared_ptr<Program> program, size_t kernel,
               const CUDA_KERNEL_NODE_PARAMS& request)
    : program_(std::move(program)),
      kernel_(kernel),
      grid_{request.gridDimX, request.gridDimY, request.gridDimZ},
      block_{request.blockDimX, request.blockDimY, request.blockDimZ},
      dynamic_bytes_(request.sharedMemBytes) {
  Require(Fits(grid_, kMaxGrid), CUDA_ERROR_INVALID_VALUE, "the grid is empty or too large");
  Require(Fits(block_, kMaxBlock) && Count(block_) <= kMaxThreads, CUDA_ERROR_INVALID_VALUE,
          "the block is empty or too large");
  Require(Count(block_) <= signature().max_threads, CUDA_ERROR_INVALID_VALUE,
          "the block exceeds the kernel's launch bounds");
  Require(dynamic_bytes_ <= program_->DynamicLimit(kernel), CUDA_ERROR_INVALID_VALUE,
          "too much shared memory");
  CopyParameters(request);
}

void Launch::CopyParameters(const CUDA_KERNEL_NODE_PARAMS& request) {
  const std::vector<size_t>& sizes = signature().parameter_sizes;
  Require(request.extra == nullptr, CUDA_ERROR_NOT_SUPPORTED, "`extra` is not implemented");
  Require(sizes.empty() || request.kernelParams != nullptr, CUDA_ERROR_INVALID_VALUE,
          "the kernel has parameters, and none are given");
  size_t word = parameter_words_ = Words(sizes.size() * sizeof(void*));
  for (const size_t size : sizes) parameter_words_ += Words(size);
  parameters_.reset(new void*[parameter_words_]);
  for (size_t i = 0; i < sizes.size(); word += Words(sizes[i++])) {
    Require(request.kernelParams[i] != nullptr, CUDA_ERROR_INVALID_VALUE, "a parameter is null");
    void* value = static_cast<void*>(parameters_.get() + word);
    parameters_.get()[i] = std::memcpy(value, request.kernelParams[i], sizes[i]);
  }
}

Seconds Launch::Run(const Memory& memory, Stacks& stacks) const {
  Seconds total{};
  try {
    for (uint64_t next = 0; next < Count(grid_);) total += RunSome(next, memory, stacks);
  } catch (const Failure& failure) {
    throw Failure(failure.code(), fmt::format("kernel {}: {}", signature().name, failure.what()));
  }
  return total;
}

Seconds Launch::RunSome(uint64_t& next, const Memory& memory, Stacks& stacks) const {
  const HostCode& code = program_->Code();
  code.link->grid_size = grid_;
  code.link->block_size = block_;
  const Opened opened(memory.device.Extent());
  const auto first = reinterpret_cast<Address>(parameters_.get());
  Reach reach(memory, *code.link, stacks.range(), {first, first + parameter_words_ * sizeof(void*)},
              dynamic_bytes_);
  Group group(*code.link, code.entries[kernel_], parameters_.get(), reach, stacks);

  const auto start = std::chrono::steady_clock::now();
  Seconds time{};
  do {
    group.Run(next++);
    time = std::chrono::steady_clock::now() - start;
  } while (next < Count(grid_) && time < program_->Allowance());
  program_->Charge(time);
  if (const std::string path = Setting("CUDA_SIM_COUNTS"); !path.empty()) {
    std::ofstream(path, std::ios::app)
        << group.counts().matrix_flop << ' ' << group.counts().copied_bytes << '\n';
  }
  return time;
}

}  // namespace cuda_sim
