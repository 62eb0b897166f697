// The rules for models that break the specification, but can mean only one thing. Each rewrites
// the model to what it means and says so: in a warning or, when strict, in an error.
#pragma once

#include <memory>
#include <string>

#include "import/fault.h"
#include "import/graph.h"
#include "import/report.h"
#include "import/value_table.h"

namespace radeonml::import {

class Leniency {
 public:
  Leniency(ValueTable& values, Report& report, bool strict)
      : values_(values), report_(report), strict_(strict) {}

  /// The declared type of the input or output `name`, without dimensions that are named "?".
  Type MendDeclaration(const std::string& name, Type type);
  /// For a node whose attributes and number of inputs fit its schema.
  void MendNode(Node& node);
  /// For a finished graph, in which the consumers of each value are known.
  void MendGraph(Graph& graph);
  /// The best type for an output of the model.
  Type MendOutput(const Value& output, const Type& declared);

 private:
  void MendEmptyScales(Node& resize);
  void MendKernelShape(Node& conv);
  void Note(const Code& code, std::shared_ptr<const Location> location, const std::string& fault,
            std::string meaning);

  ValueTable& values_;
  Report& report_;
  bool strict_;
  bool noted_placeholder_ = false;
};

}  // namespace radeonml::import
