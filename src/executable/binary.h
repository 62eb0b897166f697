// Compiled kernels, as a driver loads them.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

namespace radeonml::executable {

namespace cpu {
struct Kernel;
}

struct EntryPoint {
  std::string name;
  /// The size of each dispatch's arguments. It is 8 for a kernel that takes their address instead.
  size_t argument_bytes = 0;
  int threads = 0;  ///< Of a workgroup.
  bool needs_full_subgroups = false;
  int dynamic_shared_bytes = 0;
};

/// A SPIR-V module, a cubin, PTX, or one kernel of the CPU device.
struct Binary {
  std::string image;
  std::vector<EntryPoint> entry_points;
  std::shared_ptr<const cpu::Kernel> for_cpu;  ///< In place of an image.
};

struct Kernel {
  std::shared_ptr<const Binary> binary;
  size_t entry_point = 0;
};

}  // namespace radeonml::executable
