#pragma once

#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "executable/instance.h"
#include "runtime/constants.h"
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

  /// The tensors that depend on sizes alone.
  struct PerSize {
    std::vector<executable::Formula> formulas;  ///< All that their dispatches depend on.
    bool may_fault = false;

    std::shared_ptr<device::Buffer> buffer;
    std::vector<Scalar> computed_for;  ///< The values of the formulas. Empty if it holds nothing.
    /// Set while only that command list computes them, which may yet fail or be dropped.
    std::optional<uint64_t> pending_in;
    /// Whether commands of the application's write them, at times that nobody here knows.
    bool is_lent = false;
  };
  PerSize per_size;
  std::optional<uint64_t> last_list;  ///< The command list that it was last encoded in.

  /// Whether a command list that has it needs `CommandList::Reserve`.
  bool sets_words() const {
    return !executable.faults.empty() || executable.reads_run_number || parameter_block;
  }
};

}  // namespace radeonml::runtime
