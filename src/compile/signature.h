#pragma once

#include <optional>
#include <vector>

#include "base/digest.h"
#include "base/dims.h"
#include "base/nested.h"
#include "base/scalar.h"
#include "graph/graph.h"

namespace radeonml::compile {

/// All that a run's plans depend on, short of data.
struct Signature {
  /// How a state lies and is written: as a stack, with a row for each position along an axis.
  struct Growth {
    int axis = 0;
    /// Whether data decides where the new rows begin. Nothing may read those that they replace.
    bool may_replace_rows = false;
  };
  struct Input {
    graph::ValueId value = graph::kNoValue;
    Nested<Dims> shape;  ///< It fits the declared type.
    std::optional<Growth> growth;
  };

  /// Every input without an initializer, and those with one that the caller overrides.
  std::vector<Input> inputs;
  std::vector<graph::ValueId> outputs;
  /// For each of the first outputs, the position of the input whose stack it is appended to, if
  /// any. It begins with that input, and only the rest is written.
  std::vector<std::optional<size_t>> appended_to;

  /// Null unless that output is appended to an input.
  const Input* AppendedTo(size_t output) const {
    return output < appended_to.size() && appended_to[output] ? &inputs[*appended_to[output]]
                                                              : nullptr;
  }
};

/// The first symbols of a run are the sizes of its inputs, in order. This sets them, and returns
/// the digest of all else in the signature.
Digest SplitOffSizes(const Signature& signature, std::vector<Scalar>& symbols);

}  // namespace radeonml::compile
