#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace cuda_sim {

/// What the real compiler says of a kernel.
struct Signature {
  std::string name;
  std::vector<size_t> parameter_sizes;
  size_t max_threads = 1024;
  size_t shared_bytes = 0;  ///< Of the variables that no other kernel uses.
};

std::vector<Signature> ReadSignatures(std::string_view ptx);

}  // namespace cuda_sim
