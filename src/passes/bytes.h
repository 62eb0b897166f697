#pragma once

#include <span>

#include "passes/fusion.h"

namespace radeonml::passes {

/// Restates each GEMM of 8-bit values and symmetric 8-bit weights over words of four bytes, which a
/// GPU multiplies and adds in one instruction. The results stay exact.
void PackBytes(std::span<FusedGroup> groups, const Arithmetic& arithmetic = {});

/// Whether that applies to a GEMM of these operands.
bool CanPackBytes(const ir::Expr& left, const ir::Expr& right, const ir::Index& depth);

}  // namespace radeonml::passes
