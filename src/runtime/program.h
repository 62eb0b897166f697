#pragma once

#include <memory>
#include <utility>

#include "executable/instance.h"
#include "runtime/constants.h"
#include "runtime/per_size_memory.h"
#include "runtime/runtime.h"

namespace radeonml::runtime {

/// An executable, at the sizes of its last use, and what it has on a device once it is loaded.
struct Program {
  explicit Program(executable::Executable linked) : executable(std::move(linked)) {}

  executable::Executable executable;
  executable::Instance instance;

  bool is_loaded = false;
  Kernels kernels;  ///< One for each dispatch. Null for the host's.
  Buffers constants;
  /// For the arguments that are too large for their dispatches to carry. Null if there are none.
  std::shared_ptr<device::Buffer> parameter_block;

  PerSizeMemory per_size{executable};

  /// Whether a command list that has it needs `CommandList::Reserve`.
  bool sets_words() const {
    return !executable.faults.empty() || executable.reads_run_number || parameter_block;
  }
};

}  // namespace radeonml::runtime
