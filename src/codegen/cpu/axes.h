// Choosing which variables run along the rows and the columns of a block.
#pragma once

#include <span>
#include <vector>

#include "ir/traverse.h"
#include "passes/layout.h"

namespace radeonml::codegen::cpu {

/// Whether a variable has enough values to fill a vector.
bool IsLong(const ir::Expr& variable);

/// Whether `expr` branches into many short pieces along a variable, as a Concat of single channels
/// does. A vector along it would compute every piece for every element.
bool IsInPieces(const ir::Expr& expr, const ir::Expr& variable);

/// One variable that counts through all of `variables`, and replaces them in `exprs`.
ir::Expr Flattened(const ir::Index& variables, std::span<ir::Expr> exprs);

/// Removes the last of `variables`, and as many more as it takes to be long, and flattens those.
ir::Expr TakeLong(ir::Index& variables, std::span<ir::Expr> exprs);

/// Where a fused reshape left `x / k` and `x % k` of a variable, and `k` is long, makes those two
/// the variables. What was gathered is then contiguous.
ir::Index Split(ir::Index variables, std::span<ir::Expr> exprs);

/// Flattens neighbours among `variables` wherever that brings in no division, as it does not for
/// the axes of a dense tensor. Returns the variables that are left.
ir::Index Merged(const ir::Index& variables, std::span<ir::Expr> exprs,
                 const passes::Layouts& layouts);

/// The one of `variables` along which the largest operand of `expr` is contiguous, or else null.
ir::Expr ContiguousVariable(const ir::Expr& expr, const ir::Index& variables,
                            const passes::Layouts& layouts);

}  // namespace radeonml::codegen::cpu
