#pragma once

#include <fmt/ranges.h>

#include <set>
#include <span>
#include <unordered_map>
#include <vector>

#include "base/error.h"
#include "ir/tensor.h"

namespace radeonml::ir {

/// A fault of a node that only its number is known of.
class NodeFault : public Error {
 public:
  NodeFault(Origin origin, Status status, const std::string& message)
      : Error(status, message), origin_(origin) {}
  Origin origin() const { return origin_; }

 private:
  Origin origin_;
};

/// An index from data was out of range.
class IndexFault : public NodeFault {
 public:
  /// `extents` are those that the node's indices had to stay below, where they are known.
  IndexFault(Origin origin, const std::set<int64_t>& extents)
      : NodeFault(
            origin, Status::kBadParameter,
            fmt::format("an index is out of range{}{}", extents.empty() ? "" : " for a length of ",
                        fmt::join(extents, " or "))) {}
};

/// The values of tensors, by their serials.
using Bindings = std::unordered_map<uint64_t, HostTensor>;

/// Computes `roots` on the host, one tensor at a time and with no fusion. It folds constants, and
/// is the oracle for generated kernels, so it sums floats in float64. `given` holds every input,
/// and may hold other tensors.
std::vector<HostTensor> Interpret(std::span<const Tensor> roots, Bindings given = {});
inline HostTensor Interpret(const Tensor& root) { return Interpret({&root, 1}).front(); }

}  // namespace radeonml::ir
