// Scalar expressions: immutable, shared, and simplified as they are built (see build.h).
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "base/digest.h"
#include "base/op.h"

namespace radeonml::ir {

struct ExprNode;
struct TensorNode;

/// The least and greatest value of an index. As doubles, products of sizes cannot overflow.
struct Range {
  double low = 0;
  double high = 0;
};

class Expr {
 public:
  Expr() = default;
  /// Completes `node`, simplifying nothing but an operation on literals alone.
  explicit Expr(ExprNode node);

  const ExprNode* operator->() const { return node_.get(); }
  const ExprNode& operator*() const { return *node_; }
  bool IsNull() const { return node_ == nullptr; }

  Op op() const;
  DType dtype() const;
  const Expr& arg(size_t position) const;
  /// Equal for expressions of the same structure, and for no others.
  Digest id() const;
  bool Is(const Expr& other) const { return id() == other.id(); }
  bool IsLiteral() const { return op() == Op::kLiteral; }
  /// Whether it is made of literals and parameters alone, so that the host knows its value.
  bool IsUniform() const;
  /// Of a uniform expression. The plan that is being made then holds for this value alone.
  Scalar Value() const;
  /// Whether `variable` is free in it.
  bool Uses(const Expr& variable) const;

 private:
  std::shared_ptr<const ExprNode> node_;
};

struct ExprNode {
  Op op = Op::kLiteral;
  DType dtype = DType::kUndefined;
  /// The operands. kLoad: the index. kToIndex: the value and the extent. kReduce: the body.
  /// kDot: the two factors. kFold: the first state, the number of steps and the step.
  std::vector<Expr> args;

  /// If it is uniform: its value for the sizes that are being planned for. Nothing may be decided
  /// by it without a guard (see guards.h).
  Scalar hint;
  /// kParameter: the uniform expression that it stands for, or else its number among the symbols.
  Expr definition;
  size_t symbol = 0;
  /// kVariable, kParameter: tells them apart, and orders them by age.
  uint64_t serial = 0;
  /// kVariable of index type: it runs from 0 to just below this.
  Expr extent;
  /// kLoad.
  std::shared_ptr<TensorNode> tensor;
  /// kSum: one for each operand, and last the constant.
  std::vector<int64_t> coefficients;
  /// kToIndex: the origin that reports a bad index, or `kNoOrigin` to clamp silently.
  uint32_t checked_by = 0;
  /// kReduce: kAdd, kMul, kMin or kMax.
  Op combiner = Op::kAdd;
  /// The variables of a loop. kFold: the state and the number of the step.
  std::vector<Expr> bound;

  // The rest is derived.
  Digest id;
  bool uniform = false;
  bool symbolic = false;  ///< Whether a parameter appears in it, the extents of variables aside.
  bool reads = false;     ///< Whether it depends on data: it has a load or a state in it.
  bool loops = false;
  int depth = 1;
  int full_depth = 1;          ///< With the definitions of its parameters.
  std::vector<uint64_t> free;  ///< The serials of its free variables, ascending.
  /// For an index: bounds that hold for every value of the symbolic sizes. Simplification uses only
  /// these, so that other sizes give the same kernel.
  Range range;
  /// For an index: bounds for the hints. See bounds.h for ones that can be guarded.
  Range actual;
};

inline Op Expr::op() const { return node_->op; }
inline DType Expr::dtype() const { return node_->dtype; }
inline const Expr& Expr::arg(size_t position) const { return node_->args[position]; }
inline Digest Expr::id() const { return node_->id; }
inline bool Expr::IsUniform() const { return node_->uniform; }

/// The number of a node of the model, as the lowering counts them.
using Origin = uint32_t;
constexpr Origin kNoOrigin = ~Origin{0};

/// Computes a uniform operation from the values of its operands.
Scalar Evaluate(const ExprNode& node, const std::function<Scalar(const Expr&)>& value_of);

/// A number above all that it returned before.
uint64_t NextSerial();

/// A total order that depends on structure and age alone, so the same steps give the same order.
bool Precedes(const Expr& a, const Expr& b);

}  // namespace radeonml::ir
