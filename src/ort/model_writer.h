// From nodes of ONNX Runtime's graph to a model that the library loads.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "ort/boundary.h"

namespace radeonml::ort {

/// What a node reads, its subgraphs included, and what it makes. Those that it leaves out are not
/// listed.
std::vector<Ort::ConstValueInfo> InputsOf(Ort::ConstNode node);
std::vector<Ort::ConstValueInfo> OutputsOf(Ort::ConstNode node);

struct Loaded {
  rml_status status = RML_OK;
  cli::GraphHandle graph;
  cli::ReportHandle report;
};

/// Loads all the nodes of a fused graph. The model's inputs are what they read, but for constants.
Loaded LoadFused(Ort::ConstGraph graph, std::span<const Ort::ConstValueInfo> outputs);
/// Only checks a node of `graph`, or the one that holds it, and touches none of its large weights.
Loaded CheckNode(Ort::ConstGraph graph, Ort::ConstNode node);

}  // namespace radeonml::ort
