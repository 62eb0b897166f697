// The operators that ONNX Runtime adds to ONNX, which libonnx has no schemas of. Its registry may
// be shared with the application, so ours are kept apart from it.
#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include "graph/node_view.h"

namespace radeonml::graph::contrib {

constexpr std::string_view kDomain = "com.microsoft";
/// Where a checked model has the operators that ONNX Runtime runs in the default domain although
/// ONNX has retired them or never had them, and those that repairs add. No file can name it.
constexpr std::string_view kNonstandardDomain = "nonstandard";

/// Checks the sizes that are known, and gives the first outputs their shapes. An element type that
/// it leaves open follows from the schema.
using Rule = std::vector<Type> (*)(const NodeView& node);

/// Each list is of entries with spaces between.
struct Definition {
  std::string_view op;
  /// `name:type`, then the ranks that it may have, as `/2,3`. It ends in `?` if it is optional, in
  /// `*` if it repeats, and in `!` if it is optional and not implemented.
  std::string_view inputs;
  std::string_view outputs;
  /// `name:type`, where a `count` is a positive integer. Unless it is required, it ends in `?`, in
  /// `=default`, or in `=default!` if no other value is implemented.
  std::string_view attributes;
  /// `variable=type,type`. Any other type of an input or an output is that element type alone.
  std::string_view types;
  /// Without a rule, libonnx infers the types as it does for `standard`.
  Rule rule = nullptr;
  /// An operator of ai.onnx whose conditions apply too.
  std::string_view standard;
  std::string_view domain = kDomain;
};

std::span<const Definition> Definitions();
/// Null for any other operator.
const Definition* Find(std::string_view domain, std::string_view op);

/// One entry of a list of inputs, outputs or attributes.
struct Entry {
  std::string_view name;
  std::string_view type;
  std::string_view ranks;
  std::string_view fallback;
  char ending = ' ';
};
std::vector<Entry> Entries(std::string_view list);
/// The default of an attribute that has one.
Attribute Fallback(const Entry& attribute);

/// Checks the conditions of an operator of ai.onnx, at its newest version, on this node.
void CheckAsStandard(const NodeView& node, std::string_view op, size_t output_count);
/// The counterpart of `graph::CheckConditions` for these operators.
void CheckConditions(const Definition& definition, const NodeView& node, size_t output_count);

}  // namespace radeonml::graph::contrib
