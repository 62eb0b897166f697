#include "ort/partition.h"

#include <algorithm>
#include <map>
#include <string>
#include <utility>

#include "ort/model_writer.h"

namespace radeonml::ort {
namespace {

struct Vertex {
  bool is_ours = false;
  /// How often a path to it leaves our nodes, at most. Ours of one stage are a group.
  size_t stage = 0;
};

/// Vertex 0 stands for the graph's own inputs and outputs.
struct Edge {
  size_t from = 0;
  size_t to = 0;
  bool is_tensor = true;
};

bool IsTensor(Ort::ConstValueInfo value) {
  try {
    return value.TypeInfo().GetONNXType() == ONNX_TYPE_TENSOR;
  } catch (const Ort::Exception&) {  // It has no type.
    return false;
  }
}

/// In the order of the nodes that they lead to, which is topological.
std::vector<Edge> EdgesOf(Ort::ConstGraph graph, const std::vector<Ort::ConstNode>& nodes) {
  std::map<std::string, size_t> producers;
  std::vector<Edge> edges;
  for (size_t vertex = 1; const Ort::ConstNode& node : nodes) {
    for (const Ort::ConstValueInfo& input : InputsOf(node))
      edges.push_back({producers[input.GetName()], vertex, IsTensor(input)});
    for (const Ort::ConstValueInfo& output : OutputsOf(node)) producers[output.GetName()] = vertex;
    ++vertex;
  }
  for (const Ort::ConstValueInfo& output : graph.GetOutputs())
    edges.push_back({producers[output.GetName()], 0, IsTensor(output)});
  return edges;
}

void FindStages(const std::vector<Edge>& edges, std::vector<Vertex>& vertices) {
  for (Vertex& vertex : vertices) vertex.stage = 0;
  for (const Edge& edge : edges) {
    const Vertex& from = vertices[edge.from];
    Vertex& to = vertices[edge.to];
    to.stage = std::max(to.stage, from.stage + (from.is_ours && !to.is_ours ? 1 : 0));
  }
}

/// Gives up the nodes that would pass anything but a tensor in or out. Returns whether there were
/// any.
bool GiveUpBorders(const std::vector<Edge>& edges, std::vector<Vertex>& vertices) {
  bool has_changed = false;
  for (const Edge& edge : edges) {
    Vertex& from = vertices[edge.from];
    Vertex& to = vertices[edge.to];
    if (edge.is_tensor || (from.is_ours && to.is_ours && from.stage == to.stage)) continue;
    has_changed |= std::exchange(from.is_ours, false);
    has_changed |= std::exchange(to.is_ours, false);
  }
  return has_changed;
}

}  // namespace

std::vector<std::vector<const OrtNode*>> Partition(
    Ort::ConstGraph graph, const std::function<bool(Ort::ConstNode)>& can_run) {
  const std::vector<Ort::ConstNode> nodes = graph.GetNodes();
  std::vector<Vertex> vertices(1);
  for (const Ort::ConstNode& node : nodes) vertices.push_back({can_run(node)});
  const std::vector<Edge> edges = EdgesOf(graph, nodes);
  do {
    FindStages(edges, vertices);
  } while (GiveUpBorders(edges, vertices));

  std::vector<std::vector<const OrtNode*>> groups;
  for (size_t i = 0; i < nodes.size(); ++i) {
    const auto [is_ours, stage] = vertices[i + 1];
    if (!is_ours) continue;
    groups.resize(std::max(groups.size(), stage + 1));
    groups[stage].push_back(nodes[i]);
  }
  std::erase_if(groups, [](const auto& group) { return group.empty(); });
  return groups;
}

}  // namespace radeonml::ort
