#include "session/growth.h"

#include <algorithm>
#include <array>
#include <string_view>
#include <variant>

#include "compile/boundary.h"

namespace radeonml::session {
namespace {

/// An operator whose outputs 1 and 2 are its past keys and values, with the new ones after them.
struct Cache {
  std::string_view domain;
  std::string_view op;
  size_t past_keys;
};
constexpr auto kCaches =
    std::to_array<Cache>({{"", "Attention", 4}, {"com.microsoft", "MultiHeadAttention", 6}});
constexpr int kTokenAxis = 2;

const graph::Node* ProducerOf(const graph::Graph& graph, graph::ValueId id) {
  const auto found = std::ranges::find_if(graph.nodes, [&](const graph::Node& node) {
    return std::ranges::count(node.outputs, id) > 0;
  });
  return found == graph.nodes.end() ? nullptr : &*found;
}

graph::ValueId BeforeIdentities(const graph::Graph& graph, graph::ValueId id) {
  for (const graph::Node* node = ProducerOf(graph, id);
       node != nullptr && node->domain.empty() && node->op == "Identity";
       node = ProducerOf(graph, id)) {
    id = node->inputs.front();
  }
  return id;
}

std::optional<int64_t> JoiningAxis(const graph::Graph& graph, graph::ValueId output,
                                   graph::ValueId input) {
  const graph::Node* node = ProducerOf(graph, output);
  if (node == nullptr) return std::nullopt;
  const auto takes_it_at = [&](size_t position) {
    return position < node->inputs.size() && node->inputs[position] != graph::kNoValue &&
           BeforeIdentities(graph, node->inputs[position]) == input;
  };
  if (node->domain.empty() && node->op == "Concat" && takes_it_at(0)) {
    const auto axis = node->attributes.find("axis");
    return axis == node->attributes.end() ? 1 : std::get<int64_t>(axis->second);
  }
  const size_t which = std::ranges::find(node->outputs, output) - node->outputs.begin();
  for (const Cache& cache : kCaches) {
    if (node->domain != cache.domain || node->op != cache.op) continue;
    if ((which == 1 || which == 2) && takes_it_at(cache.past_keys + which - 1)) return kTokenAxis;
  }
  return std::nullopt;
}

}  // namespace

std::optional<int> GrowthAxis(const graph::CheckedModel& model, graph::ValueId output,
                              graph::ValueId input) {
  const graph::Type& type = model.values[input].type;
  if (type.kind != graph::Type::Kind::kTensor || !type.shape || !IsComputable(type.dtype))
    return std::nullopt;
  const std::optional<int64_t> axis =
      JoiningAxis(model.graph, BeforeIdentities(model.graph, output), input);
  const int64_t rank = std::ssize(*type.shape);
  if (!axis || *axis < -rank || *axis >= rank) return std::nullopt;
  const auto position = static_cast<int>((*axis + rank) % rank);
  return (*type.shape)[position].size ? std::nullopt : std::optional(position);
}

std::vector<std::byte> AsStack(std::span<const std::byte> dense, DType dtype, const Dims& dims,
                               int axis) {
  const size_t stride = compile::RowBytes(dtype, dims, axis);
  const auto rows = static_cast<size_t>(dims[axis]);
  const size_t run = ByteSize(dtype, std::span(dims).subspan(axis + 1));
  std::vector<std::byte> stack(rows * stride);
  for (size_t i = 0; i * run < dense.size(); ++i) {
    std::ranges::copy(dense.subspan(i * run, run), &stack[i % rows * stride + i / rows * run]);
  }
  return stack;
}

}  // namespace radeonml::session
