// Packing the right operand of a GEMM in the order in which the microkernels read it.
#pragma once

#include <optional>

#include "codegen/cpu/context.h"

namespace radeonml::codegen::cpu {

/// Whether the microkernels can multiply its operands.
bool HasMicrokernel(const passes::Gemm& gemm);
/// An operand as they take it: in float32, and rounded first if it was narrowed to float16.
ir::Expr AsOperand(const ir::Expr& operand, const passes::Gemm& gemm, const Target& target);
/// Whether `value` is made of constants, and has a fixed number of values for those variables.
bool IsWeight(const ir::Expr& value, const ir::Index& variables);

/// In the format of words, with all the axes of K.
ir::Tensor PackWords(const passes::Gemm& gemm, const Target& target);
/// Winograd's transform of the 3 x 3 taps that `PackWords` gave.
ir::Tensor Transformed(const ir::Tensor& words);
/// In the smallest format that is exact. Nothing if the kernel must compute the operand.
std::optional<code::Weights> PackWeights(const passes::Gemm& gemm, Context& context);

}  // namespace radeonml::codegen::cpu
