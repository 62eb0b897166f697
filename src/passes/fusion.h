#pragma once

#include <functional>
#include <span>
#include <vector>

#include "passes/fused_group.h"

namespace radeonml::passes {

using TensorPredicate = std::function<bool(const ir::Tensor&)>;

/// How the GEMMs will be computed.
struct Arithmetic {
  bool has_matrix_units = false;
  bool narrows_operands = false;  ///< Whether float32 operands become float16.
  /// The CPU device has Winograd's convolution, GEMMs of a single row, and dot products of unsigned
  /// bytes with signed ones.
  bool is_cpu = false;
  bool has_slow_bytes = false;  ///< Whether a GEMM of bytes is slower than one of float32.
};

/// Whether the host folds this tensor, so that kernels find it in memory.
bool IsFolded(const ir::Tensor& tensor);

/// Divides the work of computing `results` into fused groups, in an order that they can run in.
///
/// Each result is a map that is not folded, and is listed once. `is_stored` accepts the tensors
/// that are in memory already, all inputs among them. `on_host` accepts the maps that no kernel can
/// compute.
std::vector<FusedGroup> Fuse(std::span<const ir::Tensor> results, const TensorPredicate& is_stored,
                             const TensorPredicate& on_host, const Arithmetic& arithmetic);

}  // namespace radeonml::passes
