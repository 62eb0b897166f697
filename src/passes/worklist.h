// The state that the stages of fusion share.
#pragma once

#include <optional>
#include <vector>

#include "passes/fusion.h"

namespace radeonml::passes {

/// A map that has to be computed, in a kernel of its own or inside another's.
struct Work {
  ir::Tensor tensor;
  ir::Expr body;  ///< In the tensor's variables. A stage may replace it with an equal one.
  ir::Origin origin = ir::kNoOrigin;
  bool must_store = false;
  bool on_host = false;

  std::optional<Attention> attention;  ///< For a GEMM whose left operand is a softmax.
  std::set<ir::Origin> absorbed_origins;

  /// Set once it is decided to store it.
  std::optional<FusedGroup> group;
  /// Whether it has gone into the fused group of a later map.
  bool absorbed = false;

  bool IsDecided() const { return group || absorbed; }
  /// The group that stores `value` and nothing else.
  FusedGroup PlainGroup(const ir::Expr& value) const {
    return {.result = tensor,
            .variables = tensor->variables,
            .at = tensor->variables,
            .value = value,
            .on_host = on_host,
            .origins = {origin}};
  }
};

/// In an order that they can be computed in.
using Worklist = std::vector<Work>;

/// Fuses into a GEMM the softmax that is its left operand, and the GEMM that feeds the softmax.
void FindAttention(Worklist& worklist);

/// Merges the GEMMs that compute an attention's queries, keys and values, if they share their input
/// and add their biases in the same way.
void MergeProjections(Worklist& worklist);

/// Has each GEMM of dequantised bytes multiply the bytes, and scale its sums.
void DeferDequantization(Worklist& worklist);

/// Restates each convolution of an image that was enlarged twofold at the low resolution.
void SplitIntoPhases(Worklist& worklist, const Arithmetic& arithmetic);

/// Whether a GEMM reuses too little data for tiles to pay.
bool IsThin(const ir::Expr& dot, const ir::Index& variables);

/// Gives each sum a form that a kernel suits: a GEMM too thin for tiles becomes a reduction, and a
/// reduction too long for one workgroup becomes two. So does a GEMM with few outputs and a long K.
void ShapeReductions(Worklist& worklist, const Arithmetic& arithmetic);

/// Fuses the GEMM of `work` into `consumer`, a plain fused group whose value loads from it.
///
/// The GEMM is restated in the consumer's variables, so a transpose, a crop or a pixel shuffle only
/// changes where each accumulator is stored. There is no result if an element would be computed
/// twice, or if the variables no longer divide into M and N.
std::optional<FusedGroup> FuseGemm(const Work& work, FusedGroup consumer);

/// The cost of computing an element, beyond one load, in simple operations. Moving data costs
/// nothing, so views are always inlined.
int Cost(const ir::Expr& body);

/// Grows a fused group forwards from each GEMM and reduction, over the maps that follow it.
void FuseEpilogues(Worklist& worklist, const Arithmetic& arithmetic);

/// Decides the rest, from the last map back: each is inlined into the groups that read it, or
/// stored.
void InlineProducers(Worklist& worklist);

}  // namespace radeonml::passes
