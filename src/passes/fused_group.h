#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "ir/tensor.h"

namespace radeonml::passes {

/// How a GEMM computes its left operand from another GEMM, which is never stored. In the outer one,
/// K counts keys and M counts queries.
struct Attention {
  ir::Index channels;
  ir::Expr query;
  ir::Expr key;
  /// The placeholder in `score` for the sum over `channels` of `query * key`.
  ir::Expr similarity;
  ir::Expr score;

  // The placeholders in the left operand for `score`, for a query's greatest score, and for its sum
  // of exp(score - greatest).
  ir::Expr own_score = ir::Placeholder(DType::kFloat32);
  ir::Expr greatest = ir::Placeholder(DType::kFloat32);
  ir::Expr total = ir::Placeholder(DType::kFloat32);

  /// What the left operand is.
  enum class Weights : uint8_t {
    kSoftmax,        ///< Just exp(score - greatest) / total.
    kMaskedSoftmax,  ///< The same, but 0 for a query whose every score is -infinity.
    kOther,
  };
  Weights weights = Weights::kOther;

  bool IsSoftmax() const { return weights != Weights::kOther; }
};

/// A convolution or a matrix product: for each position, the sum over `k` of `left * right`.
struct Gemm {
  // The fused group's variables, by their role.
  ir::Index batch;
  ir::Index m;  ///< Only the left operand uses these.
  ir::Index n;  ///< Only the right operand uses these.
  /// A pooling window: further axes of M, whose accumulators all go into one element.
  ir::Index window;
  ir::Index k;

  ir::Expr left;
  ir::Expr right;
  /// Placeholders in the fused group's value, one for each position of the window.
  std::vector<ir::Expr> accumulators;
  std::optional<Attention> attention;
  /// Whether each operand is four int8 in an int32, and `*` is their dot product. For the CPU
  /// device, those on the left are uint8.
  bool is_of_bytes = false;

  /// Its two operands, and all that an attention computes the left one from.
  std::vector<ir::Expr> Operands() const;
};

/// One step of a plan: `result[at] = value` for all values of `variables` that pass `guard`.
/// Its expressions load only from tensors that are stored.
struct FusedGroup {
  ir::Tensor result;
  ir::Index variables;
  ir::Index at;
  ir::Expr guard = ir::Bool(true);
  ir::Expr value;
  std::optional<Gemm> gemm;

  /// If so, nothing is fused into it, and the interpreter computes `result`.
  bool on_host = false;
  std::set<ir::Origin> origins;  ///< The nodes that it computes.

  /// `value`, and the operands of the GEMM.
  std::vector<ir::Expr*> Expressions();
  std::vector<ir::Expr> Loads() const;
};

std::string Describe(const FusedGroup& group);

}  // namespace radeonml::passes
