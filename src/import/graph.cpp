#include "import/graph.h"

namespace radeonml::import {

std::vector<const Graph*> SubgraphsOf(const Node& node) {
  std::vector<const Graph*> graphs;
  for (const auto& [name, attribute] : node.attributes) {
    if (const auto* graph = std::get_if<Subgraph>(&attribute)) graphs.push_back(graph->get());
  }
  return graphs;
}

std::vector<ValueId> ReadBy(const Node& node) {
  std::vector<ValueId> ids = node.inputs;
  std::erase(ids, kNoValue);
  for (const Graph* graph : SubgraphsOf(node)) {
    ids.insert(ids.end(), graph->captures.begin(), graph->captures.end());
  }
  return ids;
}

}  // namespace radeonml::import
