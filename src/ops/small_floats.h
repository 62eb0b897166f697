// The floats of 8, 6 and 4 bits, to and from their bits. It is all integer arithmetic, so every
// device gives the same answers.
#pragma once

#include <cstdint>

#include "ops/node.h"

namespace radeonml::ops {

inline bool IsSmallFloat(DType dtype) { return IsFloat(dtype) && !IsComputable(dtype); }

/// What to do with a number that a small float does not hold.
struct Rounding {
  enum class Mode : uint8_t { kUp, kDown, kNearest };

  /// From the attributes "saturate" and "round_mode", as the node's version defines them.
  static Rounding Of(const Node& node);

  /// Whether a number out of range becomes the last one in range. In float6 and float4 it always
  /// does.
  bool saturates = true;
  /// Whether that holds for an infinity too, in the FNUZ formats.
  bool saturates_infinity = true;
  /// For float8e8m0. The others round to the nearest, and ties to even.
  Mode mode = Mode::kUp;
};

/// As a float32, which holds each of them exactly. An element of any other type stays as it is.
Expr Decoded(const Expr& carried, DType dtype);
Tensor DecodedInput(const Node& node, int input);

/// The bits of the small float for a number of any computable type, which is rounded only once.
Expr Encoded(const Expr& number, DType to, const Rounding& rounding = {});

}  // namespace radeonml::ops
