#include "session/summary.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "ir/valuation.h"
#include "ops/lowering.h"

namespace radeonml::session {
namespace {

using compile::Step;
using executable::Space;

std::string DescribeResult(const ir::Tensor& result, const Segment& segment) {
  const std::vector<Scalar> symbols = segment.instance().Symbols(segment.program->executable);
  std::string text = Describe(result.dtype(), ir::Valuation(symbols)(result.shape()));
  const std::vector<int> order = segment.plan.layouts.Order(result);
  if (!std::ranges::is_sorted(order)) text += fmt::format(", axis {} last", order.back());
  const auto& [space, index, offset] = segment.AddressOf(result);
  if (space == Space::kScratch)
    return fmt::format("{}, in scratch block {} at {}", text, index, offset);
  if (space == Space::kPerSize) return fmt::format("{}, in per-size memory at {}", text, offset);
  return fmt::format("{}, {} {}", text, space == Space::kOutput ? "output" : "carried value",
                     index);
}

uint64_t BytesTouched(const executable::Dispatch& dispatch, const runtime::Program& program) {
  uint64_t bytes = 0;
  for (const auto& [offset, tensor] : dispatch.relocations) {
    bytes += program.instance[program.executable.tensors[tensor].bytes].bits;
  }
  return bytes;
}

StepSummary SummaryOf(const Segment& segment, size_t position, size_t times) {
  const Step& step = segment.plan.steps[position];
  StepSummary summary{.schedule = std::string(step.schedule()),
                      .result = DescribeResult(step.group.result, segment),
                      .times = times,
                      .definition = Describe(step.group)};
  if (!step.kernel) return summary;
  const executable::Instance& instance = segment.instance();
  const executable::Dispatch& dispatch = segment.program->executable.dispatches[position];
  if (instance.Skips(dispatch)) summary.times = 0;
  summary.tile = step.kernel->tile;
  summary.groups = static_cast<uint32_t>(instance[dispatch.workgroups].bits);
  summary.flops =
      step.group.gemm ? instance[dispatch.work].AsFloat() * static_cast<double>(summary.times) : 0;
  summary.bytes = BytesTouched(dispatch, *segment.program) * summary.times;
  summary.kernel = step.kernel->source;
  return summary;
}

}  // namespace

size_t ScratchBytes(std::span<const Walker::Visited> visited) {
  size_t shared = 0;
  size_t total = 0;
  std::map<size_t, size_t> carried;
  for (const auto& [segment, times] : visited) {
    const executable::Instance& instance = segment->instance();
    shared = std::max(shared, instance.ScratchBytes() - instance.per_size_bytes());
    total += instance.per_size_bytes();
    const executable::Executable& executable = segment->program->executable;
    for (const executable::Allocation& allocation : executable.allocations) {
      const auto& [space, slot, offset] = instance.AddressOf(allocation.tensor);
      carried[slot] = std::max<size_t>(
          carried[slot], offset + instance[executable.tensors[allocation.tensor].bytes].bits);
    }
  }
  for (const auto& [slot, bytes] : carried) total += bytes;
  return total + shared;
}

PlanSummary SummaryOf(std::span<const Walker::Visited> visited, const graph::CheckedModel& model) {
  const std::vector<const graph::Node*> nodes = ops::AllNodes(model);
  PlanSummary summary{.scratch_bytes = ScratchBytes(visited)};
  std::set<const device::Buffer*> constants;
  for (const auto& [segment, times] : visited) {
    for (size_t i = 0; i < segment->plan.steps.size(); ++i) {
      StepSummary& entry = summary.steps.emplace_back(SummaryOf(*segment, i, times));
      for (const ir::Origin origin : segment->plan.steps[i].group.origins) {
        // The nodes that one operator expands to follow each other.
        const auto& location = nodes[origin]->location;
        if (entry.nodes.empty() || entry.nodes.back() != location) entry.nodes.push_back(location);
      }
    }
    for (const auto& buffer : segment->program->constants) {
      if (constants.insert(buffer.get()).second) summary.constant_bytes += buffer->size();
    }
    summary.complete = segment->is_last();
  }
  return summary;
}

}  // namespace radeonml::session
