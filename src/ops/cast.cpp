// Changes of element type.

#include <algorithm>
#include <array>
#include <limits>

#include "ops/bits.h"
#include "ops/common.h"
#include "ops/maths.h"
#include "ops/registry.h"
#include "ops/small_floats.h"
#include "ops/strings.h"

namespace radeonml::ops {
namespace {

/// From a number to the carrier of `to`.
Expr Converted(const Node& node, const Expr& number, DType to) {
  if (IsComputable(to)) return Cast(number, to);
  if (IsSmallFloat(to)) return Encoded(number, to, Rounding::Of(node));
  if (!IsFloat(number.dtype())) return FromLowBits(number, to);
  // Unlike the wider integers, these make 0 of a float that is out of range, as ONNX's tests do.
  const Expr whole = Cast(number, DType::kInt32);
  const Expr wrapped = FromLowBits(whole, to);
  return Select(Cast(wrapped, DType::kInt32) == whole, wrapped, 0);
}

Tensor CastTo(const Node& node, DType to) {
  const DType from = node.InputType(0);
  if (from == to) return node.Input(0);
  Tensor x = DecodedInput(node, 0);
  if (to == DType::kString) return Printed(node, x);
  if (from == DType::kString) x = Parsed(node, x, IsComputable(to) ? to : DType::kFloat64);
  if (x.dtype() == to) return x;
  return Elementwise(x, [&](const Expr& number) { return Converted(node, number, to); });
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
  node.Require(CarrierOf(to) != DType::kUndefined, "\"to\" names no type that is supported");
  return to;
}

Tensor BitCast(const Node& node) {
  const Tensor& x = node.Input(0);
  const DType from = node.InputType(0);
  const DType to = TargetType(node);
  node.Require(BitWidth(to) == BitWidth(from), "{} and {} differ in width", from, to);
  if (x.dtype() == CarrierOf(to)) return x;
  return Elementwise(x, [&](const Expr& value) {
    return BitWidth(to) < 8 ? FromLowBits(value, to) : Bitcast(value, CarrierOf(to));
  });
}

/// No model has this operator: `graph::Connect` puts it between two.
Value Connection(const Node& node) {
  if (node.Has("sizes")) {
    const auto fits = [](int64_t declared, const Size& size) {
      return declared < 0 || declared == size;
    };
    node.Require(std::ranges::equal(node.Ints("sizes"), node.Input(0).shape(), fits),
                 "the head's value does not fit the tail's input, which is {}",
                 node.String("declared"));
  }
  return node.InputValue(0);
}

}  // namespace

Family CastOperators() {
  return {
      {"BitCast", BitCast},
      {"Cast", [](const Node& node) { return CastTo(node, TargetType(node)); }},
      {"CastLike", [](const Node& node) { return CastTo(node, node.InputType(1)); }},
      {"Identity", [](const Node& node) { return node.InputValue(0); }},
      {"radeonml:Connection", Connection},
  };
}

}  // namespace radeonml::ops
