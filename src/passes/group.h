#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "ir/tensor.h"

namespace radeonml::passes {

/// A convolution or a matrix product: for each position, the sum over `depth` of `left * right`.
struct Product {
  // The group's variables, by the side that uses them.
  ir::Index batch;
  ir::Index rows;
  ir::Index columns;
  /// Further rows, whose sums all go into one element: a pooling window.
  ir::Index window;
  ir::Index depth;

  ir::Expr left;
  ir::Expr right;
  /// What stands for the sums in the group's value, one for each position of the window.
  std::vector<ir::Expr> sums;
};

/// One step of a plan: `result[at] = value` for all values of `variables` that pass `guard`.
/// Its expressions load only from tensors that are stored.
struct Group {
  ir::Tensor result;
  ir::Index variables;
  ir::Index at;
  ir::Expr guard = ir::Bool(true);
  ir::Expr value;
  std::optional<Product> product;

  /// If so, nothing is fused into it, and the interpreter computes `result`.
  bool on_host = false;
  std::set<ir::Origin> origins;  ///< The nodes that it computes.

  /// `value`, and the two sides of the product.
  std::vector<ir::Expr*> Expressions();
  std::vector<ir::Expr> Loads() const;
};

std::string Describe(const Group& group);

}  // namespace radeonml::passes
