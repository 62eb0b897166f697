// A checked model, free of protobuf: what the importer makes and everything above it reads.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/axis_names.h"
#include "base/host_tensor.h"
#include "graph/run_repairs.h"

namespace radeonml::graph {

/// A position in `CheckedModel::values`.
using ValueId = int32_t;
/// An optional input or output that a node leaves out.
constexpr ValueId kNoValue = -1;

/// A dimension as far as it is known without inputs.
struct Dim {
  std::optional<int64_t> size;
  /// The name of a symbolic dimension. Those of one name should be equal, but exporters also give
  /// one name to sizes that differ, so never take a size from a name.
  std::string name;
};

struct Type {
  enum class Kind : uint8_t { kUnknown, kTensor, kSparseTensor, kSequence, kOptional, kMap };

  Kind kind = Kind::kUnknown;
  DType dtype = DType::kUndefined;        ///< A tensor's elements, or a map's keys.
  std::optional<std::vector<Dim>> shape;  ///< Absent where the rank is unknown.
  std::shared_ptr<const Type> element;    ///< What a sequence, an optional or a map holds.
};

/// "float32[N, 3, ?, ?]", "sequence<int64[2]>"
std::string Describe(const Type& type);

struct Graph;
using Subgraph = std::shared_ptr<const Graph>;

/// A sparse tensor attribute, with its zeros filled in.
struct SparseTensor {
  HostTensor dense;
};

/// The 14 attribute types of ONNX.
using Attribute = std::variant<float, int64_t, std::string, HostTensor, Subgraph, SparseTensor,
                               Type, std::vector<float>, std::vector<int64_t>,
                               std::vector<std::string>, std::vector<HostTensor>,
                               std::vector<Subgraph>, std::vector<SparseTensor>, std::vector<Type>>;
using Attributes = std::map<std::string, Attribute, std::less<>>;

/// Where a node stands in the file that the user has.
struct Location {
  int64_t index = 0;  ///< Among the nodes of its graph or function, in the file's order.
  std::string name;
  std::string first_output;  ///< Identifies a node that has no name.
  std::string op;
  std::string domain;  ///< Empty for ai.onnx.
  int64_t opset = 0;
  std::string source_line;  ///< Of the program that was exported, if the file tells.
  /// The node that holds this one's subgraph or calls its function; null in the main graph.
  std::shared_ptr<const Location> parent;
  /// What leads from `parent` to here: an attribute's name, or a function's.
  std::string scope;
  /// For a node that calls a model-local function: the attributes of the call, defaults included.
  Attributes call_attributes;
};

/// `node 87 "head/loop" (Loop) > body > node 3 "act" (LeakyRelu, opset 17)`
std::string Describe(const Location& location);
/// `node 40 "neck/upsample" (Resize)`: without the path to it, or its opset.
std::string DescribeBriefly(const Location& location);
/// "ai.onnx" for the default domain.
std::string DomainName(const std::string& domain);

class CustomOperator;

struct Node {
  std::string op;
  std::string domain;  ///< Empty for ai.onnx.
  int version = 0;     ///< The opset that introduced the schema in force.
  std::vector<ValueId> inputs;
  std::vector<ValueId> outputs;
  Attributes attributes;  ///< With the schema's defaults filled in.
  /// Never null. The nodes that a standard operator expands to share that operator's location.
  std::shared_ptr<const Location> location;
  /// Set where the application computes it. Only `location` then has the operator's own name.
  std::shared_ptr<const CustomOperator> custom;
};

/// Nodes come after the nodes they depend on, and every call of a function has been inlined.
struct Graph {
  std::vector<Node> nodes;
  std::vector<ValueId> inputs;  ///< Including those that have an initializer.
  std::vector<ValueId> outputs;
  std::vector<ValueId> captures;  ///< The values of outer graphs that this one reads, at any depth.
};

std::vector<const Graph*> SubgraphsOf(const Node& node);
/// Its inputs, and the values that its subgraphs take from around it.
std::vector<ValueId> ReadBy(const Node& node);

struct Value {
  std::string name;
  Type type;  ///< Declared for a graph's input, and otherwise inferred.
  /// Set for an initializer, and for the result of a Constant node; such nodes are not kept.
  std::optional<HostTensor> constant;
  std::optional<AxisNames> axes;          ///< Only the graph API states them.
  bool is_usually_channels_last = false;  ///< As TensorFlow's images are.
};

/// What an ONNX file says about itself.
struct Metadata {
  std::string producer_name;
  std::string producer_version;
  std::string domain;
  std::string description;
  std::string graph_name;
  std::string graph_description;
  int64_t model_version = 0;
  int64_t ir_version = 0;
  int64_t opset = 0;  ///< Of ai.onnx.
  std::map<std::string, std::string, std::less<>> properties;
};

struct CheckedModel {
  std::vector<Value> values;  ///< Of all graphs.
  Graph graph;
  /// The values that the main graph names, which are those that a user may ask for.
  std::map<std::string, ValueId, std::less<>> names;
  RunRepairs run_repairs;
  Metadata metadata;
};

}  // namespace radeonml::graph
