#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include "executable/binary.h"

namespace radeonml::codegen {

struct KernelSource {
  /// In the dialect of `shaders/prelude_glsl.k`. The toolchain puts its prelude before it, and then
  /// what the text needs of the maths library. A kernel of the CPU device has its listing here.
  std::string text;
  size_t argument_bytes = 0;  ///< A multiple of 4.
  int threads = 0;            ///< Of a workgroup: the number in the text's `KERNEL`.
  bool uses_matrix_units = false;
  /// Whether it shuffles or uses matrix units. Its workgroup is then made of whole subgroups.
  bool needs_full_subgroups = false;
  int dynamic_shared_bytes = 0;  ///< What a CUDA kernel finds at `dynamic_shared()`.
  std::shared_ptr<const executable::cpu::Kernel> for_cpu;
};

}  // namespace radeonml::codegen
