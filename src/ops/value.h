// What flows between nodes.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "ir/tensor.h"

namespace radeonml::ops {

/// A tensor, or tensors in a structure that the host knows. An optional is what it holds, or none.
class Value {
 public:
  enum class Kind : uint8_t {
    kNone,
    kTensor,
    kSequence,
    /// Two items: a vector of keys, and a vector of values. With a matrix of values, it is a
    /// sequence of maps that share those keys, one for each row.
    kMap,
  };

  Value() = default;
  /// None, if the tensor is null.
  Value(ir::Tensor tensor)
      : kind_(tensor.IsNull() ? Kind::kNone : Kind::kTensor), tensor_(std::move(tensor)) {}
  static Value Sequence(std::vector<Value> items) { return {Kind::kSequence, std::move(items)}; }
  static Value Map(const ir::Tensor& keys, const ir::Tensor& values) {
    return {Kind::kMap, {keys, values}};
  }

  Kind kind() const { return kind_; }
  /// Null for any other kind.
  const ir::Tensor& tensor() const { return tensor_; }
  const std::vector<Value>& items() const { return items_; }

  /// Appends its tensors, in order.
  void AddTensorsTo(std::vector<ir::Tensor>& tensors) const {
    if (kind_ == Kind::kTensor) tensors.push_back(tensor_);
    for (const Value& item : items_) item.AddTensorsTo(tensors);
  }

 private:
  Value(Kind kind, std::vector<Value> items) : kind_(kind), items_(std::move(items)) {}

  Kind kind_ = Kind::kNone;
  ir::Tensor tensor_;
  std::vector<Value> items_;
};

using Values = std::vector<Value>;

}  // namespace radeonml::ops
