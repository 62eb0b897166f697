#pragma once

#include <span>
#include <string>
#include <string_view>

#include "driver/signature.h"

namespace cuda_sim {

/// Turns CUDA C++ that NVRTC accepted into host C++, to follow program/shim.h. Each `asm` statement
/// becomes a call into program/ptx.h, and the array `cuda_sim_entries` gets an `Entry` for each of
/// `kernels`. Lines keep their numbers.
std::string Translate(std::string_view source, std::span<const Signature> kernels);

}  // namespace cuda_sim
