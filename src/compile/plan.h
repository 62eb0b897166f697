// A plan: the compiler's list of fused groups, their kernels and their addresses. `Link` turns it
// into an executable.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "codegen/generator.h"
#include "executable/executable.h"

namespace radeonml::compile {

using executable::Space;

/// Where a tensor lies. Those in scratch memory get their places once the sizes are known.
struct Address {
  Space space = Space::kInput;
  size_t index = 0;
  ir::Size offset;      ///< In bytes.
  ir::Size most_bytes;  ///< See `executable::Allocation`.
  /// A tensor that lies there already, in rows of the same length, if any.
  ir::Tensor overlays;
};

/// The tensors that are in memory, by their serials.
using Addresses = std::unordered_map<uint64_t, Address>;

struct Step {
  passes::FusedGroup group;
  std::optional<codegen::Kernel> kernel;  ///< None on the host.

  std::string_view schedule() const { return kernel ? kernel->schedule : "host"; }
  /// What it finds in memory. The interpreter folds its constants for itself.
  std::vector<ir::Tensor> Operands() const;
};

struct Plan {
  std::vector<Step> steps;
  Addresses addresses;  ///< Of every tensor that a step reads or writes.
  passes::Layouts layouts;
  std::vector<ir::Tensor> constants;  ///< To be folded and uploaded.
  executable::MemoryRules memory;
  std::vector<ir::Expr> guards;   ///< Its maker's to fill in. See ir/guards.h.
  std::vector<ir::Expr> exports;  ///< Likewise. See `executable::Executable`.
  int revision = 0;               ///< Counts the changes to its kernels.
  int threads = 0;                ///< See `codegen::Target`.

  Address AddressOf(const codegen::Pointer& pointer) const;
  size_t ConstantBytes() const;
};

struct PlanOptions {
  codegen::Target target;
  /// Leaves every tensor to the interpreter.
  bool on_host = false;
  /// Makes every step wait, because an output may share its memory with an input.
  bool in_order = false;
  /// Gives each intermediate tensor a block of its own, for guards to surround.
  bool keeps_tensors_apart = false;
  /// Has the plan hold only for sizes that share their autotuned configurations.
  bool is_tuned = false;
  uint64_t memory_bytes = std::numeric_limits<uint64_t>::max();
};

/// Plans the computation of `results`, each a map that is listed once and is not folded.
///
/// `known` has the address of each tensor that is in memory already, and `wanted` those of the
/// results that are not to go in scratch memory.
Plan MakePlan(std::span<const ir::Tensor> results, const Addresses& known, const Addresses& wanted,
              const PlanOptions& options);

/// Lists anew, as the constants, the operands that have no other address. Another kernel for a step
/// may want its weights packed otherwise.
void ListConstants(Plan& plan);

/// Gives a step of a finished plan another kernel, and the plan that kernel's guards. Call
/// `ListConstants` afterwards.
void Regenerate(Plan& plan, size_t step, const codegen::Target& target,
                const std::optional<codegen::Config>& config = std::nullopt);

/// For the sizes that it was planned for.
inline size_t ByteSize(const ir::Tensor& tensor) { return tensor.Bytes().value(); }
using radeonml::ByteSize;

}  // namespace radeonml::compile
