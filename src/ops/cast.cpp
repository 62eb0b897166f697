// Changes of element type.

#include <algorithm>
#include <array>

#include "ops/common.h"
#include "ops/registry.h"

namespace radeonml::ops {
namespace {

Tensor Converted(const Tensor& x, DType to) {
  if (x.dtype() == to) return x;
  return Elementwise(x, [&](const Expr& value) { return Cast(value, to); });
}

DType TypeNamed(std::string_view name) {
  static constexpr auto kNames = std::to_array<std::string_view>(
      {"UNDEFINED", "FLOAT", "UINT8", "INT8", "UINT16", "INT16", "INT32", "INT64", "STRING", "BOOL",
       "FLOAT16", "DOUBLE", "UINT32", "UINT64"});
  const auto found = std::ranges::find(kNames, name);
  return found == kNames.end() ? DType::kUndefined : static_cast<DType>(found - kNames.begin());
}

/// Opset 1 gives the name of the type, and later ones its number.
DType TargetType(const Node& node) {
  const DType to =
      node.version() == 1 ? TypeNamed(node.String("to")) : node.Type("to", DType::kUndefined);
  node.Require(IsComputable(to), "\"to\" names no type to compute with");
  return to;
}

Tensor BitCast(const Node& node) {
  const Tensor& x = node.Input(0);
  const DType to = TargetType(node);
  node.Require(BitWidth(to) == BitWidth(x.dtype()), "{} and {} differ in width", x.dtype(), to);
  if (x.dtype() == to) return x;
  return Elementwise(x, [&](const Expr& value) { return Bitcast(value, to); });
}

}  // namespace

Family CastOperators() {
  return {
      {"BitCast", BitCast},
      {"Cast", [](const Node& node) { return Converted(node.Input(0), TargetType(node)); }},
      {"CastLike",
       [](const Node& node) { return Converted(node.Input(0), node.Input(1).dtype()); }},
      {"Identity", [](const Node& node) { return node.InputValue(0); }},
  };
}

}  // namespace radeonml::ops
