// Walks a model once, and builds the checked graph. It never stops at an error: it records it,
// gives the node's outputs an unknown type, and goes on. Checks skip values of unknown type, so one
// error does not cause others further on.
//
// check_graph.cpp has the graphs, check_node.cpp the nodes, check_outputs.cpp the values that those
// make, check_call.cpp the functions, and check_custom.cpp the application's operators.
#pragma once

#include <onnx/defs/schema.h>

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "frontend/load.h"
#include "frontend/onnx/check/functions.h"
#include "frontend/onnx/check/order.h"
#include "frontend/onnx/check/scope.h"
#include "frontend/onnx/repairs/repairs.h"
#include "graph/load_error.h"
#include "graph/value_table.h"

namespace radeonml::frontend {

/// Gives a variable another value for the length of a block.
template <typename T>
class Override {
 public:
  Override(T& variable, T value) : variable_(variable), saved_(std::exchange(variable, value)) {}
  Override(const Override&) = delete;
  Override& operator=(const Override&) = delete;
  ~Override() { variable_ = saved_; }

 private:
  T& variable_;
  T saved_;
};

class Checker {
 public:
  Checker(const onnx::ModelProto& model, const Options& options, Report& report)
      : model_(model), options_(options), report_(report), repairs_(report, options.strict) {}

  /// The result is of use only if the report has no error.
  CheckedModel Run(const Source& source) &&;

 private:
  /// A graph whose nodes are being checked.
  struct OpenGraph {
    OpenGraph* outer = nullptr;
    size_t depth = 0;
    Graph graph;
    std::set<ValueId> captures;
  };

  /// A node that is being checked.
  struct Site {
    const onnx::NodeProto& proto;
    Scope& scope;
    Node node;
    BoundAttributes attributes;
    const onnx::OpSchema* schema = nullptr;
    int64_t opset = 0;
  };

  /// A standard operator that is being replaced by its body.
  struct Expansion {
    std::shared_ptr<const Location> location;
    std::optional<LoadError> first_error;
  };

  /// The types that an operator feeds to its subgraph, if they are known.
  using Fed = std::optional<std::span<const Type>>;

  // check_graph.cpp
  void AddFunctions(const Scope& scope);
  Graph CheckGraph(const onnx::GraphProto& proto, Scope& scope, Fed fed);
  void AddInitializers(const onnx::GraphProto& proto, Scope& scope);
  void AddInitializer(const std::string& name, Scope& scope,
                      const std::function<HostTensor()>& read, const onnx::TensorProto* dense);
  bool IsCopy(ValueId first, const std::function<HostTensor()>& read);
  void AddInputs(const onnx::GraphProto& proto, Scope& scope, Fed fed);
  ValueId AddInput(const onnx::ValueInfoProto& proto, Scope& scope, const Type& fed);
  ValueId CheckOutput(const onnx::ValueInfoProto& proto, const Scope& scope);
  Type DeclaredType(const onnx::ValueInfoProto& proto);
  void CheckNodes(const NodeProtos& nodes, Scope& scope);
  void ReportCycle(const NodeProtos& nodes, int index, std::span<const int> others, Scope& scope);
  /// Notes that the open graph reads a value.
  void Use(ValueId id);
  ValueId AddUnknown(std::string name, std::shared_ptr<const Location> producer = nullptr);
  void Record(const LoadError& error, const Scope& scope);

  // check_node.cpp
  std::shared_ptr<const Location> Locate(const onnx::NodeProto& proto, int index,
                                         const Scope& scope);
  void CheckNode(const onnx::NodeProto& proto, int index, Scope& scope);
  void ResolveInputs(Site& site);
  void BindAttributes(Site& site);
  /// Returns the node's outputs. Those past the end are unknown.
  std::vector<ValueId> CheckOperator(Site& site);
  void FindOperator(Site& site);
  /// The opset to read a node as, or nothing if its own is too new.
  std::optional<int64_t> KnownOpset(const std::string& domain, int64_t opset);
  bool ReadAttributes(Site& site);
  std::optional<std::vector<Type>> Infer(Site& site, size_t output_count);
  /// Checks the graphs of an attribute, unless that is done.
  void CheckSubgraphs(Site& site, const std::string& attribute, Fed fed);
  void CheckOtherSubgraphs(Site& site);
  void Record(const LoadError& error, const Site& site);

  // check_outputs.cpp
  std::vector<ValueId> AddOutputs(const Site& site, std::span<const Type> types);
  /// Gives an invalid node's outputs the types that are certain, so that later errors are found.
  std::vector<ValueId> AddCertainOutputs(const Site& site);
  bool Supports(ValueId id) const;
  void NameOutputs(Site& site, std::span<const ValueId> outputs);

  // check_custom.cpp
  std::vector<ValueId> CheckCustom(Site& site, std::shared_ptr<const CustomOperator> custom);

  // check_call.cpp
  std::vector<ValueId> CheckCall(Site& site, const onnx::FunctionProto& function);
  std::vector<ValueId> Expand(Site& site, std::span<const Type> types);
  std::vector<ValueId> Inline(const Site& site, const onnx::FunctionProto& function, Scope& body);
  /// Checks the size of the whole model before any time goes into inlining.
  void CheckNodeCount(Scope& scope);
  /// Whether there is room for `count` more nodes at this depth. If not, the check ends.
  bool HasRoom(const Site& site, int64_t count);

  const onnx::ModelProto& model_;
  const Options& options_;
  Report& report_;
  ValueTable values_;
  RepairLog repairs_;
  LocalFunctions functions_;
  Opsets model_opsets_;
  /// Reported on first use, since an initializer that nothing reads does not matter.
  std::map<ValueId, LoadError> unreadable_initializers_;
  std::set<std::string> newer_domains_;
  std::map<const onnx::NodeProto*, std::string> source_lines_;  ///< Cached across calls.

  OpenGraph* open_ = nullptr;
  Expansion* expansion_ = nullptr;
  int nesting_ = 0;
  /// Set inside a branch that shapes select, since it need not fit shapes that select the other.
  bool shapes_are_tentative_ = false;
  int64_t node_count_ = 0;
  int64_t error_count_ = 0;
  bool past_limit_ = false;
};

}  // namespace radeonml::frontend
