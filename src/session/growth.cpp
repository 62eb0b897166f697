#include "session/growth.h"

#include <algorithm>
#include <array>
#include <string_view>
#include <variant>

#include "compile/boundary.h"

namespace radeonml::session {
namespace {

using Growth = compile::Signature::Growth;

/// An operator whose outputs 1 and 2 are its past keys and values, with the new ones after them.
struct Cache {
  std::string_view domain;
  std::string_view op;
  size_t past_keys;
  bool may_replace_rows = false;
};
constexpr auto kCaches = std::to_array<Cache>({{"", "Attention", 4},
                                               {"com.microsoft", "MultiHeadAttention", 6},
                                               {"com.microsoft", "GroupQueryAttention", 3, true}});
constexpr int kTokenAxis = 2;

bool Is(const graph::Node* node, std::string_view op) {
  return node != nullptr && node->domain.empty() && node->op == op;
}

const graph::Node* ProducerOf(const graph::Graph& graph, graph::ValueId id) {
  const auto found = std::ranges::find_if(graph.nodes, [&](const graph::Node& node) {
    return std::ranges::count(node.outputs, id) > 0;
  });
  return found == graph.nodes.end() ? nullptr : &*found;
}

graph::ValueId BeforeIdentities(const graph::Graph& graph, graph::ValueId id) {
  for (const graph::Node* node = ProducerOf(graph, id); Is(node, "Identity");
       node = ProducerOf(graph, id)) {
    id = node->inputs.front();
  }
  return id;
}

/// How often nodes read its elements.
size_t CountReads(const graph::Graph& graph, graph::ValueId id) {
  size_t count = std::ranges::count(graph.outputs, id);
  for (const graph::Node& node : graph.nodes) {
    if (!Is(&node, "Shape")) count += std::ranges::count(ReadBy(node), id);
  }
  return count;
}

std::optional<Growth> JoinedBy(const graph::Graph& graph, graph::ValueId output,
                               graph::ValueId input, int rank) {
  const graph::Node* node = ProducerOf(graph, output);
  if (node == nullptr) return std::nullopt;
  const auto input_at = [&](size_t position) {
    return position < node->inputs.size() ? node->inputs[position] : graph::kNoValue;
  };
  if (Is(node, "Concat") && BeforeIdentities(graph, input_at(0)) == input) {
    const auto stated = node->attributes.find("axis");
    const int64_t axis = stated == node->attributes.end() ? 1 : std::get<int64_t>(stated->second);
    if (axis >= -rank && axis < rank) return Growth{static_cast<int>((axis + rank) % rank)};
  }
  const size_t which = std::ranges::find(node->outputs, output) - node->outputs.begin();
  for (const Cache& cache : kCaches) {
    if (node->domain == cache.domain && node->op == cache.op && (which == 1 || which == 2) &&
        rank > kTokenAxis && input_at(cache.past_keys + which - 1) == input &&
        (!cache.may_replace_rows || CountReads(graph, input) == 1)) {
      return Growth{kTokenAxis, cache.may_replace_rows};
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<Growth> GrowthOf(const graph::CheckedModel& model, graph::ValueId output,
                               graph::ValueId input) {
  const graph::Type& type = model.values[input].type;
  if (type.kind != graph::Type::Kind::kTensor || !type.shape || !IsComputable(type.dtype))
    return std::nullopt;
  const std::optional<Growth> growth = JoinedBy(model.graph, BeforeIdentities(model.graph, output),
                                                input, static_cast<int>(type.shape->size()));
  // A cache that replaces rows may also have all its room from the start.
  const bool can_grow = growth && (growth->may_replace_rows || !(*type.shape)[growth->axis].size);
  return can_grow ? growth : std::nullopt;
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
