// What the compiler gives the runtime. It is plain data: it holds no IR, and nothing of a device's.
//
// Whatever depends on a size is a formula of the run's symbols, so one executable serves all sizes
// that pass its guards. An `Instance` works the numbers out.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "base/digest.h"
#include "base/error.h"
#include "executable/binary.h"
#include "executable/formulas.h"

namespace radeonml::executable {

/// Which of the runtime's buffers a tensor lies in.
enum class Space : uint8_t {
  kInput,
  kOutput,
  kCarried,   ///< Kept from one segment of a run to a later one.
  kConstant,  ///< The index is in `Executable::constants`.
  kScratch,   ///< The index is a block of the arena.
  kPerSize,   ///< Computed from sizes alone, and kept for as long as they stay.
  kFaultWord,
  kRunNumber,  ///< A word that differs from run to run, for the random operators.
};

struct Tensor {
  Space space = Space::kInput;
  /// These two mean nothing in scratch and per-size memory, where each instance packs the tensors.
  size_t index = 0;
  Formula offset = 0;
  Formula bytes = 0;
  /// The dispatch that writes it, and the last one that reads it.
  size_t first = 0;
  size_t last = 0;
};

/// Where the address of a tensor goes among a kernel's arguments.
struct Relocation {
  size_t offset = 0;
  size_t tensor = 0;
};

/// Where the value of a formula goes among them.
struct Uniform {
  size_t offset = 0;
  size_t bytes = 0;
  DType dtype = DType::kIndex;
  Formula value = 0;
};

/// A step of the plan. One that the host computes has no arguments, and is never encoded.
struct Dispatch {
  std::shared_ptr<const Kernel> kernel;  ///< Null until it is compiled.
  size_t result = 0;                     ///< The tensor that it writes.
  Formula workgroups = 0;
  Formula work = 0;  ///< Roughly, in arithmetic operations, as a float64.
  size_t argument_bytes = 0;
  std::vector<Relocation> relocations;
  std::vector<Uniform> uniforms;
  bool is_per_size = false;  ///< Whether it depends on no data.
};

/// Packed weights are named by their contents, so all of a model's executables share one copy. The
/// compiler supplies the bytes only of those that the device lacks.
struct Constant {
  Digest digest;
  size_t bytes = 0;
};

/// A carried tensor that the executable writes. What lies before it in its buffer must stay.
struct Allocation {
  size_t tensor = 0;
  Formula most_bytes = 0;  ///< That the buffer of a stack will ever need. 0 for any other.
};

/// What a run fails with if a kernel reports a node. The message names that node.
struct Fault {
  Status status = Status::kInternal;
  std::string message;
  bool is_not_finite = false;  ///< Whether to throw it as a `NotFiniteError`.
  /// The lengths that the node's indices must stay below, and where the message mentions them.
  std::set<int64_t> lengths;
  size_t lengths_at = 0;
};

/// A fault word that holds no fault. Kernels lower it to the number of a node.
inline constexpr uint32_t kNoFault = ~uint32_t{0};
using FaultTable = std::map<uint32_t, Fault>;

/// The formula of one of a fault's lengths.
struct Check {
  uint32_t node = 0;
  Formula length = 0;
};

struct MemoryRules {
  /// Makes every dispatch wait, because an output may share its memory with an input.
  bool in_order = false;
  /// A block of scratch memory is larger only to hold one tensor. With 0, each has its own.
  size_t largest_block = std::numeric_limits<size_t>::max();
  /// Where the per-size tensors would take more, they are scratch, and each run computes them.
  size_t most_per_size_bytes = 0;
};

struct Executable {
  std::vector<Instruction> formulas;  ///< The guards come first.
  std::vector<size_t> symbols;        ///< The numbers of those that the formulas read, ascending.
  std::vector<Tensor> tensors;
  std::vector<Dispatch> dispatches;
  std::vector<Constant> constants;
  std::vector<Allocation> allocations;
  std::vector<Formula> exports;  ///< Values that the host goes on with, such as output sizes.
  FaultTable faults;             ///< Without their lengths. Empty if no kernel can fault.
  std::vector<Check> checks;
  MemoryRules memory;
  bool reads_run_number = false;
};

}  // namespace radeonml::executable
