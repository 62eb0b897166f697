#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "graph/graph.h"
#include "session/walk.h"

namespace radeonml::session {

/// One step of a plan, for people to read.
struct StepSummary {
  /// "matrix", "tiled", "lanes" or "attention" for a product; "map", "rows" or "host" otherwise.
  std::string schedule;
  std::string tile;                                           ///< Of a product.
  std::vector<std::shared_ptr<const graph::Location>> nodes;  ///< Those fused into it.
  std::string result;                                         ///< What it writes, and where.
  uint32_t groups = 0;
  /// How often a run has it: more than once in a loop, and never if it runs once for each size. The
  /// next two are for all those times, at the sizes of the last.
  size_t times = 1;
  double flops = 0;        ///< Of its convolution or product, if it has one.
  uint64_t bytes = 0;      ///< Of the tensors that its kernel reads or writes, each counted once.
  std::string definition;  ///< In the IR.
  std::optional<codegen::KernelSource> kernel;  ///< None on the host.
};

struct PlanSummary {
  std::vector<StepSummary> steps;
  size_t constant_bytes = 0;
  size_t scratch_bytes = 0;
  /// False if it stops where the host must read a value that the device computes, as the summary
  /// of a run with very many such reads does too.
  bool complete = true;
};

/// The memory of the tensors between their dispatches, at the sizes that the segments have.
size_t ScratchBytes(std::span<const Walker::Visited> visited);

/// Of segments that are loaded, at the sizes that they have.
PlanSummary SummaryOf(std::span<const Walker::Visited> visited, const graph::CheckedModel& model);

}  // namespace radeonml::session
