#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "graph/graph.h"

namespace radeonml::graph {

/// An operator that the application computes on the host. Both calls may throw an `Error`.
class CustomOperator {
 public:
  virtual ~CustomOperator() = default;

  /// The types of `count` outputs, which are tensors. An input that is left out has an unknown
  /// type.
  virtual std::vector<Type> Infer(const Node& node, std::span<const Type> inputs,
                                  size_t count) const = 0;
  /// `outputs` are what `Infer` gave for the shapes of these inputs, and have all their sizes.
  virtual std::vector<HostTensor> Compute(const Node& node,
                                          std::span<const std::optional<HostTensor>> inputs,
                                          std::span<const Type> outputs) const = 0;
};

/// Whether such an operator can take and give a value: a tensor whose elements are its own
/// carriers' bytes.
inline bool SuitsCustomOperator(const Type& type) {
  return type.kind == Type::Kind::kTensor && BitWidth(type.dtype) >= 8 &&
         BitWidth(type.dtype) <= 64;
}

}  // namespace radeonml::graph
