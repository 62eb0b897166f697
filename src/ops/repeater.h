// What a loop asks of the compiler, so that its body is planned once and repeated.
#pragma once

#include <vector>

#include "ir/tensor.h"

namespace radeonml::ops {

/// A *stack* is a buffer of rows that grows at its end. Each row starts at a multiple of so many
/// bytes, so a kernel can write one as it would any tensor.
constexpr int kRowAlignment = 16;

/// The elements from one row to the next.
inline ir::Size RowStride(DType dtype, const ir::Shape& row) {
  const int per_vector = 8 * kRowAlignment / BitWidth(dtype);
  return CeilDiv(row.Count(), per_vector) * per_vector;
}

/// A view of `stack`, which is [rows, stride], with the rows along a new first axis.
inline ir::Tensor Unstacked(const ir::Tensor& stack, const ir::Shape& row) {
  return Map(row.Inserted(0, stack.Dim(0)),
             [&](const ir::Index& at) { return stack[{at[0], Flatten(at.From(1), row)}]; });
}

/// What one trip hands to the next.
struct Handover {
  struct Row {
    ir::Tensor tensor;  ///< Null if the stack is not in use.
    ir::Size position;
    ir::Size most_rows;  ///< That the stack will ever need.
  };

  std::vector<ir::Expr> values;  ///< Uniform, and not of index type.
  std::vector<ir::Tensor> states;
  std::vector<Row> rows;  ///< One for each of the loop's stacks.
};

/// A loop's *header* is the point to which each trip returns. After either call below, the lowering
/// stands at the header before some later trip: the first that the plans so far do not cover. That
/// may be the one that leaves the loop.
class Repeater {
 public:
  virtual ~Repeater() = default;

  /// Starts a new header. The stacks stay.
  virtual void Enter(const Handover& handover) = 0;
  /// Returns to it, with as many values and states, of the same types.
  virtual void Repeat(const Handover& handover) = 0;

  /// What was handed to this trip, as a symbol and as tensors in memory.
  virtual ir::Expr Value(size_t which) const = 0;
  virtual ir::Tensor State(size_t which, DType dtype, const ir::Shape& shape) = 0;
  /// The part of a stack that starts after so many elements.
  virtual ir::Tensor Stack(size_t which, DType dtype, const ir::Size& first,
                           const ir::Shape& shape) = 0;
};

}  // namespace radeonml::ops
