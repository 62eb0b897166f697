#pragma once

#include <fmt/ranges.h>

#include <optional>
#include <set>
#include <span>
#include <unordered_map>
#include <vector>

#include "base/error.h"
#include "ir/tensor.h"
#include "ir/valuation.h"

namespace radeonml::ir {

/// An error in a node that is known only by its origin. `ops::FailInNode` adds the name.
class NodeError : public Error {
 public:
  NodeError(Origin origin, Status status, const std::string& message)
      : Error(status, message), origin_(origin) {}
  Origin origin() const { return origin_; }

 private:
  Origin origin_;
};

/// An index from data was out of range.
class BadIndexError : public NodeError {
 public:
  /// `extents` are those that the node's indices had to stay below, where they are known.
  BadIndexError(Origin origin, const std::set<int64_t>& extents)
      : NodeError(
            origin, Status::kBadParameter,
            fmt::format("an index is out of range{}{}", extents.empty() ? "" : " for a length of ",
                        fmt::join(extents, " or "))) {}
};

/// The values of tensors, by their serials.
using Bindings = std::unordered_map<uint64_t, HostTensor>;

/// Computes `roots` on the host, one tensor at a time and with no fusion. It folds constants, and
/// is the oracle for generated kernels, so it sums floats in float64. `given` holds every input,
/// and may hold other tensors.
std::vector<HostTensor> Interpret(std::span<const Tensor> roots, Bindings given = {},
                                  Valuation sizes = {});
inline HostTensor Interpret(const Tensor& root) { return Interpret({&root, 1}).front(); }

/// The interpreter's fast path for packing weights. It evaluates a large map that only rearranges
/// constants, pads them with zeros or changes the width of their floats, computing one position for
/// each run of evenly spaced elements. It returns nothing for any other map.
std::optional<HostTensor> CopyInRuns(const Tensor& map, const Bindings& tensors);

}  // namespace radeonml::ir
