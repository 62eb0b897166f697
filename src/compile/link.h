#pragma once

#include <unordered_map>

#include "compile/plan.h"
#include "executable/executable.h"
#include "graph/graph.h"

namespace radeonml::compile {

struct Linked {
  /// It has a dispatch for each step, but their kernels are not compiled yet.
  executable::Executable executable;
  std::unordered_map<uint64_t, size_t>
      tensors;  ///< The positions of its tensors, by their serials.
};

/// Turns a plan into plain data. The faults name their nodes if there is a `model`. With
/// `takes_hints` the executable has no symbols, and is for the sizes that were planned for.
Linked Link(const Plan& plan, const graph::CheckedModel* model, bool takes_hints = false);

}  // namespace radeonml::compile
