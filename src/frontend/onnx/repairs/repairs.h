// Repairs of models that break the specification, but can mean only one thing. Each rewrites the
// model to what it means, and says so in a `RepairLog`.
#pragma once

#include <onnx/onnx_pb.h>

#include <memory>
#include <set>
#include <string>
#include <vector>

#include "frontend/onnx/check/scope.h"
#include "graph/graph.h"
#include "graph/load_error.h"
#include "graph/report.h"
#include "graph/value_table.h"

namespace radeonml::frontend {

/// Reports each repair: as a warning or, when strict, as an error.
class RepairLog {
 public:
  RepairLog(Report& report, bool strict) : report_(report), strict_(strict) {}

  void Note(const Code& code, std::shared_ptr<const Location> location, const std::string& error,
            std::string meaning);
  /// True only the first time, for an error that deserves one entry however often it occurs.
  bool IsFirst(const Code& code, const std::string& subject = "");

 private:
  Report& report_;
  bool strict_;
  std::set<std::string> seen_;
};

// declarations.cpp

using OpsetImports = google::protobuf::RepeatedPtrField<onnx::OperatorSetIdProto>;

/// `ReadOpsets` takes the last import of each domain, as ONNX Runtime does, and the specification
/// the highest. Imports that agree, as sklearn-onnx writes them, are valid. `owner` is "the model",
/// or a function.
void NoteRepeatedImports(const OpsetImports& imports, const std::string& owner, RepairLog& log);
/// The opset of the node's domain. It is 0 for a custom domain that is not imported.
int64_t RepairedOpset(const Node& node, const Opsets& imported, RepairLog& log);
/// Whether a second constant of one name is a copy of the first, and so can be ignored.
bool RepairRepeatedConstant(const std::string& name, const HostTensor& first,
                            const HostTensor& second, std::shared_ptr<const Location> location,
                            RepairLog& log);
/// The declared type of the input or output `name`, without dimensions that are named "?".
Type RepairedDeclaration(const std::string& name, Type type, RepairLog& log);
/// The best type for an output of the model.
Type RepairedOutput(const Value& output, const Type& declared, RepairLog& log);

// nodes.cpp

/// For a node whose attributes and number of inputs fit its schema. An attribute that is repaired
/// leaves `written`, so that libonnx takes its default. Any node that this one comes to need is
/// appended to `earlier`.
void RepairNode(Node& node, BoundAttributes& written, std::vector<Node>& earlier,
                ValueTable& values, RepairLog& log);

// These take a finished graph, in which the consumers of each value are known.

/// Makes a Resize keep its own channels if it takes the shape of a tensor with other channels.
void RepairResizeChannels(Graph& graph, ValueTable& values, RepairLog& log);
/// Makes PyTorch's spelling of atan2 give PyTorch's answer where it would give NaN, or where
/// rounding would decide it. Such a model is valid, so nothing is reported.
void RepairAtan2(Graph& graph, ValueTable& values);
/// Makes one ReduceLogSumExp of the three nodes that spell it, which is more exact. That is valid
/// too.
void RepairLogSumExp(Graph& graph);

}  // namespace radeonml::frontend
