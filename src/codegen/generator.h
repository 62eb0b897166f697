#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "codegen/config.h"
#include "codegen/kernel_source.h"
#include "codegen/target.h"
#include "passes/fused_group.h"
#include "passes/layout.h"

namespace radeonml::codegen {

/// Where the address of a tensor goes among a kernel's arguments.
struct Pointer {
  size_t offset = 0;
  /// Stored by a kernel or by the caller, or else a constant. Null for the run's fault word.
  ir::Tensor tensor;
};

/// Where a value that the host computes goes among them.
struct Uniform {
  size_t offset = 0;
  size_t bytes = 0;
  ir::Expr value;
};

struct Kernel {
  KernelSource source;
  std::string_view schedule;
  std::string tile;  ///< Of a GEMM, for people to read.
  ir::Size groups;   ///< How many workgroups to launch.
  std::vector<Uniform> uniforms;
  std::vector<Pointer> pointers;
  ir::Expr work;  ///< Roughly, in arithmetic operations, as a uniform float64.
  std::optional<MatrixConfig> matrix_config;  ///< If it uses matrix units.
};

/// The distinct configurations that suit a fused group on a device. The first is the default.
std::vector<Config> Configs(const passes::FusedGroup& group, const passes::Layouts& layouts,
                            const Target& target);

/// Without a configuration it takes the default. The text depends on how the symbolic dimensions
/// are specialised, and never on their values.
Kernel Generate(const passes::FusedGroup& group, const passes::Layouts& layouts,
                const Target& target, const std::optional<Config>& config = std::nullopt);

/// Whether a kernel for `target` can compute this expression.
bool CanCompute(const ir::Expr& expr, const Target& target);

}  // namespace radeonml::codegen
