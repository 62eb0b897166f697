#include "compile/memory_limits.h"

#include <algorithm>
#include <set>

#include "ir/interpreter.h"
#include "ir/valuation.h"

namespace radeonml::compile {
namespace {

void CheckSize(const ir::Tensor& tensor, uint64_t limit, std::string_view of_what) {
  const ir::Size bytes = tensor.Bytes();
  if (limit > INT64_MAX || bytes <= limit) return;
  throw ir::NodeError(
      tensor->origin, Status::kOutOfMemory,
      fmt::format("{} takes {} bytes, and the limit of {} is {}",
                  Describe(tensor.dtype(), tensor.shape().hints()), bytes, of_what, limit));
}

}  // namespace

void CheckTensorSizes(std::span<const ir::Tensor> results,
                      std::span<const passes::FusedGroup> groups, const Addresses& known,
                      const PlanOptions& options) {
  std::set<ir::Origin> in_attention;
  for (const passes::FusedGroup& group : groups) {
    if (!group.gemm || !group.gemm->attention) continue;
    in_attention.insert(group.origins.begin(), group.origins.end());
  }
  const auto is_known = [&](const ir::Tensor& tensor) { return known.contains(tensor.serial()); };
  for (const ir::Tensor& tensor : ir::Reachable(results, is_known)) {
    if (is_known(tensor) || in_attention.contains(tensor->origin)) continue;
    CheckSize(tensor, options.memory_bytes, "the device's memory");
  }
  for (const passes::FusedGroup& group : groups) {
    CheckSize(group.result, options.target.capabilities.max_buffer_bytes, "one buffer");
  }
}

void CheckTotalSize(const Plan& plan, const executable::Executable& executable,
                    const executable::Instance& instance, uint64_t memory_bytes) {
  const auto bytes = [&](const executable::Dispatch& dispatch) {
    return instance[executable.tensors[dispatch.result].bytes].bits;
  };
  uint64_t total = instance.ScratchBytes();
  for (const executable::Constant& constant : executable.constants) total += constant.bytes;
  for (const executable::Dispatch& dispatch : executable.dispatches) {
    const Space space = executable.tensors[dispatch.result].space;
    if (space != Space::kScratch && space != Space::kPerSize) total += bytes(dispatch);
  }
  if (total <= memory_bytes || plan.steps.empty()) return;
  const auto step =
      std::ranges::max_element(executable.dispatches, {}, bytes) - executable.dispatches.begin();
  const ir::Tensor& largest = plan.steps[step].group.result;
  const std::vector<Scalar> symbols = instance.Symbols(executable);
  throw ir::NodeError(
      largest->origin, Status::kOutOfMemory,
      fmt::format("its {} is the largest tensor of a run that takes {} bytes, and the "
                  "limit of the device's memory is {}",
                  Describe(largest.dtype(), ir::Valuation(symbols)(largest.shape())), total,
                  memory_bytes));
}

}  // namespace radeonml::compile
