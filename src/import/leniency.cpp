#include "import/leniency.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <unordered_map>

#include "import/node_view.h"
#include "import/text.h"
#include "import/types.h"

namespace radeonml::import {
namespace {

constexpr size_t kResizeScales = 2;
constexpr size_t kResizeSizes = 3;

bool Is(const Node& node, std::string_view op) { return node.domain.empty() && node.op == op; }

/// Who makes and who reads each value of a graph.
class Links {
 public:
  explicit Links(const Graph& graph) {
    for (const Node& node : graph.nodes) {
      for (const ValueId output : node.outputs) producers_[output] = &node;
      for (const ValueId input : node.inputs) consumers_[input].push_back(&node);
      for (const auto& [name, attribute] : node.attributes) {
        const auto* body = std::get_if<Subgraph>(&attribute);
        if (body) AddOtherReader((*body)->captures);
      }
    }
    AddOtherReader(graph.outputs);
  }

  const Node* Producer(ValueId id) { return producers_[id]; }
  /// Null stands for a reader that is not a node of this graph.
  const std::vector<const Node*>& Consumers(ValueId id) { return consumers_[id]; }

 private:
  void AddOtherReader(const std::vector<ValueId>& ids) {
    for (const ValueId id : ids) consumers_[id].push_back(nullptr);
  }

  std::unordered_map<ValueId, const Node*> producers_;
  std::unordered_map<ValueId, std::vector<const Node*>> consumers_;
};

/// The channels that a 4-D Resize asks for by taking the Shape of another tensor, if they are not
/// those of its input, and every consumer is a Conv that needs those of its input.
std::optional<int64_t> UnwantedChannels(const Node& node, Links& links, const ValueTable& values) {
  const NodeView resize(node, values);
  if (!Is(node, "Resize") || !resize.Has(kResizeSizes) || resize.Rank(0) != 4 ||
      node.attributes.contains("axes")) {
    return std::nullopt;
  }
  const Node* shape = links.Producer(node.inputs[kResizeSizes]);
  if (!shape || !Is(*shape, "Shape")) return std::nullopt;
  const NodeView skip(*shape, values);
  const std::optional<int64_t> channels = resize.Size(0, 1);
  if (skip.Rank(0) != 4 || skip.Int("start", 0) != 0 || skip.Int("end", 4) < 4 || !channels ||
      channels == skip.Size(0, 1)) {
    return std::nullopt;
  }
  const auto needs_old_channels = [&](const Node* consumer) {
    if (!consumer || !Is(*consumer, "Conv") || consumer->inputs[0] != node.outputs[0]) return false;
    const NodeView conv(*consumer, values);
    const int64_t group = conv.Int("group", 1);
    return *channels % group == 0 && conv.Size(1, 1) == *channels / group;
  };
  const std::vector<const Node*>& consumers = links.Consumers(node.outputs[0]);
  if (consumers.empty() || !std::ranges::all_of(consumers, needs_old_channels)) return std::nullopt;
  return skip.Size(0, 1);
}

/// Appends to `nodes` what joins the batch and channels of `resize`'s input to its spatial sizes.
ValueId KeepBatchAndChannels(const Node& resize, ValueTable& values, std::vector<Node>& nodes) {
  const auto append = [&](const std::string& op, std::vector<ValueId> inputs, int64_t length) {
    Type type = TensorType(DType::kInt64);
    type.shape = {Dim{.size = length}};
    const ValueId output = values.Add({.type = type}, {.producer = resize.location});
    nodes.push_back({.op = op,
                     .version = 13,
                     .inputs = std::move(inputs),
                     .outputs = {output},
                     .location = resize.location});
    if (op != "Shape") nodes.back().attributes.emplace("axis", int64_t{0});
    return output;
  };
  const auto two_from = [&](ValueId sizes, int64_t first) {
    const HostTensor axes = HostTensor::FromInts(DType::kInt64, {2}, std::array{first, first + 1});
    return append("Gather", {sizes, values.AddConstant("", axes)}, 2);
  };
  const ValueId kept = two_from(append("Shape", {resize.inputs[0]}, 4), 0);
  return append("Concat", {kept, two_from(resize.inputs[kResizeSizes], 2)}, 4);
}

}  // namespace

Type Leniency::MendDeclaration(const std::string& name, Type type) {
  if (type.element) type.element = std::make_shared<Type>(MendDeclaration(name, *type.element));
  if (!type.shape) return type;
  for (Dim& dim : *type.shape) {
    if (dim.name != "?" && dim.name != "None" && dim.name != "-1") continue;
    const std::string placeholder = std::exchange(dim.name, "");
    if (std::exchange(noted_placeholder_, true)) continue;
    Note(codes::kPlaceholderDimension, nullptr,
         fmt::format("{} has a dimension named {}, which makes all of that name equal", Quote(name),
                     Quote(placeholder)),
         "each is taken to be unknown, and unrelated to the others");
  }
  return type;
}

void Leniency::MendNode(Node& node) {
  if (Is(node, "Resize")) MendEmptyScales(node);
  if (Is(node, "Conv")) MendKernelShape(node);
}

void Leniency::MendEmptyScales(Node& resize) {
  const NodeView view(resize, values_);
  const DType dtype = view.TypeOf(kResizeScales).dtype;
  if (view.Size(kResizeScales, 0) != 0 || dtype == DType::kFloat32) return;
  Note(codes::kEmptyScalesType, resize.location,
       fmt::format("its empty scales are {}, not float32", dtype), "it is taken to have no scales");
  ValueId& scales = resize.inputs[kResizeScales];
  scales =
      values_.AddConstant(values_[scales].name, HostTensor::FromFloats(DType::kFloat32, {0}, {}));
}

void Leniency::MendKernelShape(Node& conv) {
  const NodeView view(conv, values_);
  const auto* stated = view.Find<Dims>("kernel_shape");
  if (!stated || view.Rank(1) != std::ssize(*stated) + 2) return;
  Dims actual = *stated;
  for (int64_t axis = 2; int64_t& size : actual) size = view.Size(1, axis++).value_or(size);
  if (actual == *stated) return;
  Note(codes::kKernelShape, conv.location,
       fmt::format("kernel_shape is {}, but the weights are {}", *stated, Describe(view.TypeOf(1))),
       "the weights are taken to be right");
  conv.attributes.insert_or_assign("kernel_shape", std::move(actual));
}

void Leniency::MendGraph(Graph& graph) {
  if (std::ranges::none_of(graph.nodes, [](const Node& node) { return Is(node, "Resize"); })) {
    return;
  }
  Links links(graph);
  std::vector<Node> nodes;
  for (Node node : graph.nodes) {
    if (const std::optional<int64_t> unwanted = UnwantedChannels(node, links, values_)) {
      Note(
          codes::kResizeChannels, node.location,
          fmt::format("its sizes ask for {} channels, but every consumer needs the {} of its input",
                      *unwanted, *NodeView(node, values_).Size(0, 1)),
          "only the height and width are taken from the sizes");
      node.inputs[kResizeSizes] = KeepBatchAndChannels(node, values_, nodes);
    }
    nodes.push_back(std::move(node));
  }
  graph.nodes = std::move(nodes);
}

Type Leniency::MendOutput(const Value& output, const Type& declared) {
  if (ShapesConflict(output.type, declared)) {
    Note(codes::kOutputShape, nullptr,
         fmt::format("output {} is declared as {}, but the graph makes {}", Quote(output.name),
                     Describe(declared), Describe(output.type)),
         "the graph is taken to be right");
  }
  return Merge(output.type, declared);
}

void Leniency::Note(const Code& code, std::shared_ptr<const Location> location,
                    const std::string& fault, std::string meaning) {
  Entry entry = Fault(code, fault).CausedBy("leniency").ToEntry(std::move(location));
  if (!strict_) {
    entry.severity = Severity::kWarning;
    entry.hints.push_back(std::move(meaning));
  }
  report_.Add(std::move(entry));
}

}  // namespace radeonml::import
