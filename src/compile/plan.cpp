#include "compile/plan.h"

#include <algorithm>

#include "base/cancellation.h"
#include "base/error.h"
#include "compile/memory_limits.h"
#include "compile/tuner.h"
#include "ir/guards.h"
#include "passes/bytes.h"
#include "passes/fusion.h"
#include "passes/offsets.h"
#include "passes/precision.h"

namespace radeonml::compile {
namespace {

executable::MemoryRules RulesFor(const PlanOptions& options) {
  if (options.keeps_tensors_apart) return {options.in_order, 0, 0};
  // Small blocks are easier to find on a busy card, and 1 GiB is the most that all of them grant.
  const uint64_t block = std::min(uint64_t{1} << 30U, options.target.capabilities.max_buffer_bytes);
  constexpr uint64_t kShareOfMemory = 16;
  return {options.in_order, block, std::min(block, options.memory_bytes / kShareOfMemory)};
}

/// Leaves out the stores that would only put an element of `old` back in its place.
void SkipWhatStays(passes::FusedGroup& group, const ir::Tensor& old) {
  const ir::Expr value = group.value;
  if (old.IsNull() || group.on_host || group.gemm || value->loops || value.op() != Op::kIf ||
      !value.arg(1).Is(old[group.at])) {
    return;
  }
  group.guard = !value.arg(0);
  group.value = value.arg(2);
}

void AssignAddresses(Plan& plan, const Addresses& known, const Addresses& wanted) {
  for (const Step& step : plan.steps) {
    for (const ir::Tensor& operand : step.Operands()) {
      if (known.contains(operand.serial()))
        plan.addresses[operand.serial()] = known.at(operand.serial());
    }
    const uint64_t result = step.group.result.serial();
    plan.addresses[result] = wanted.contains(result) ? wanted.at(result) : Address{Space::kScratch};
  }
  ListConstants(plan);
}

}  // namespace

std::vector<ir::Tensor> Step::Operands() const {
  std::vector<ir::Tensor> operands;
  if (!kernel) {
    std::ranges::remove_copy_if(group.result->operands, std::back_inserter(operands),
                                passes::IsFolded);
    return operands;
  }
  for (const codegen::Pointer& pointer : kernel->pointers) {
    if (!pointer.tensor.IsNull() && pointer.tensor.serial() != group.result.serial()) {
      operands.push_back(pointer.tensor);
    }
  }
  return operands;
}

size_t Plan::ConstantBytes() const {
  size_t bytes = 0;
  for (const ir::Tensor& constant : constants) bytes += ByteSize(constant);
  return bytes;
}

Address Plan::AddressOf(const codegen::Pointer& pointer) const {
  return pointer.tensor.IsNull() ? Address{Space::kFaultWord}
                                 : addresses.at(pointer.tensor.serial());
}

void ListConstants(Plan& plan) {
  for (const ir::Tensor& constant : plan.constants) plan.addresses.erase(constant.serial());
  plan.constants.clear();
  for (const Step& step : plan.steps) {
    for (const ir::Tensor& operand : step.Operands()) {
      const Address next{Space::kConstant, plan.constants.size()};
      if (plan.addresses.emplace(operand.serial(), next).second) plan.constants.push_back(operand);
    }
  }
}

void Regenerate(Plan& plan, size_t step, const codegen::Target& target,
                const std::optional<codegen::Config>& config) {
  ir::GuardScope scope;
  plan.steps[step].kernel = codegen::Generate(plan.steps[step].group, plan.layouts, target, config);
  std::ranges::move(scope.Take(), std::back_inserter(plan.guards));
  ++plan.revision;
}

Plan MakePlan(std::span<const ir::Tensor> results, const Addresses& known, const Addresses& wanted,
              const PlanOptions& options) {
  const passes::Arithmetic arithmetic{
      .has_matrix_units = options.target.schedule == codegen::Schedule::kMatrix,
      .narrows_operands = options.target.float16_operands,
      .is_cpu = options.target.is_cpu,
      .has_slow_bytes = options.target.capabilities.has_slow_bytes};
  std::vector<passes::FusedGroup> groups = passes::Fuse(
      results, [&](const ir::Tensor& tensor) { return known.contains(tensor.serial()); },
      [&](const ir::Tensor& tensor) {
        return options.on_host || !CanCompute(tensor->body, options.target);
      },
      arithmetic);
  CheckTensorSizes(results, groups, known, options);
  if (options.target.float16_operands) {
    passes::NarrowOperands(groups, [&](const ir::Tensor& tensor) {
      return std::ranges::count(results, tensor.serial(), &ir::Tensor::serial) > 0;
    });
  }
  passes::PackBytes(groups, arithmetic);

  Plan plan{.memory = RulesFor(options), .threads = options.target.threads};
  plan.layouts = passes::ChooseLayouts(
      groups, [&](const ir::Tensor& tensor) { return wanted.contains(tensor.serial()); });
  passes::ShareOffsets(groups);
  for (passes::FusedGroup& group : groups) {
    ThrowIfCancelled();
    if (const auto address = wanted.find(group.result.serial()); address != wanted.end()) {
      SkipWhatStays(group, address->second.overlays);
    }
    Step& step = plan.steps.emplace_back(Step{std::move(group)});
    if (!step.group.on_host) {
      step.kernel = codegen::Generate(step.group, plan.layouts, options.target);
      if (options.is_tuned && step.group.gemm) WorkClass(*step.kernel);  // For its guards.
    }
  }
  // The per-size dispatches run before all others, which the host's turns would not allow.
  const auto is_hosts = [](const Step& step) { return !step.kernel; };
  if (std::ranges::any_of(plan.steps, is_hosts)) plan.memory.most_per_size_bytes = 0;
  AssignAddresses(plan, known, wanted);
  return plan;
}

}  // namespace radeonml::compile
