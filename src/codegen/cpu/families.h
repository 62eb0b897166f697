// The loop nests of the CPU device. Each function gives nothing if its nest does not suit the fused
// group, and then leaves the context as it was.
#pragma once

#include <optional>

#include "codegen/cpu/context.h"

namespace radeonml::codegen::cpu {

std::optional<code::Attention> AttentionNest(const passes::FusedGroup& group, Context& context);
std::optional<code::Convolution> ConvolutionNest(const passes::FusedGroup& group, Context& context);
std::optional<code::Convolution> DepthwiseNest(const passes::FusedGroup& group, Context& context);
std::optional<code::Gemm> GemmNest(const passes::FusedGroup& group, Context& context);
/// It suits all.
code::Loops LoopNest(const passes::FusedGroup& group, Context& context);

}  // namespace radeonml::codegen::cpu
