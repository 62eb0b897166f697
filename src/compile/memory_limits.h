// Refuses, before anything is compiled or allocated, what the device could never hold. Each check
// throws an `ir::NodeError`.
#pragma once

#include <span>

#include "compile/plan.h"
#include "executable/instance.h"

namespace radeonml::compile {

/// Of each tensor that the groups compute for `results`, stored or not: one that is fused away
/// would take no memory, but hours. Only the scores of attention may be larger.
void CheckTensorSizes(std::span<const ir::Tensor> results,
                      std::span<const passes::FusedGroup> groups, const Addresses& known,
                      const PlanOptions& options);

/// Of a plan's scratch, constants and results together, at the sizes of an instance.
void CheckTotalSize(const Plan& plan, const executable::Executable& executable,
                    const executable::Instance& instance, uint64_t memory_bytes);

}  // namespace radeonml::compile
