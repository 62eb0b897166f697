// A tensor is an input, a constant, or a *map*: a scalar expression of its indices.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "base/host_tensor.h"
#include "ir/build.h"

namespace radeonml::ir {

/// What a tensor's elements depend on.
enum class Knowledge : uint8_t {
  kConstant,  ///< Nothing, and they are cheap enough to fold on the host.
  kSizes,     ///< No data. But they depend on symbolic sizes, or are too many to fold.
  kData,
};

class Tensor {
 public:
  Tensor() = default;
  explicit Tensor(std::shared_ptr<TensorNode> node) : node_(std::move(node)) {}

  const TensorNode* operator->() const { return node_.get(); }
  bool IsNull() const { return node_ == nullptr; }
  /// Tells tensors apart. It is greater than that of every tensor that this one reads.
  uint64_t serial() const;

  DType dtype() const;
  const Shape& shape() const;
  const Size& Dim(int axis) const { return shape()[axis]; }
  int Rank() const { return shape().Rank(); }
  bool IsEmpty() const { return shape().IsEmpty(); }
  Size Bytes() const;

  /// The element at `at`, which must be in range unless an `If` guards it.
  Expr operator[](const Index& at) const;
  /// Its definition at `at`. Only for a map.
  Expr Inlined(const Index& at) const;

  /// Gives `origin` to this tensor and to those that it is computed from, unless they have one.
  void Attribute(Origin origin) const;

 private:
  std::shared_ptr<TensorNode> node_;
};

struct TensorNode {
  uint64_t serial = 0;
  DType dtype = DType::kUndefined;
  Shape shape;
  Knowledge knowledge = Knowledge::kData;
  Origin origin = kNoOrigin;
  bool is_stored = false;  ///< Whether it is never fused into its readers.

  std::optional<HostTensor> constant;
  /// For a short tensor of constants and sizes: each element, as a uniform expression.
  std::optional<std::vector<Expr>> elements;

  // A map.
  Index variables;
  Expr body;
  std::vector<Tensor> operands;  ///< Those that the body loads from, each once.

  bool IsMap() const { return !body.IsNull(); }
};

inline uint64_t Tensor::serial() const { return node_->serial; }
inline DType Tensor::dtype() const { return node_->dtype; }
inline const Shape& Tensor::shape() const { return node_->shape; }

/// Whether a tensor of that shape has `elements`, where the host knows them.
bool IsShort(const Shape& shape);

/// A tensor whose elements are supplied when the plan runs.
Tensor Input(DType dtype, Shape shape);
Tensor Constant(HostTensor value);
/// A short tensor of uniform expressions, each cast to `dtype`.
Tensor FromElements(DType dtype, Shape shape, std::vector<Expr> elements);

/// The tensor whose element at each index is `element(index)`. The function is called once, with
/// variables. An index becomes an int64.
///
/// A loop in the body should use every axis; otherwise make it a map of its own, and load from it.
/// Fusion puts the two together again where that pays.
Tensor Map(Shape shape, const IndexFunction& element);

/// The tensors that `expr` loads from, each once.
std::vector<Tensor> Operands(const Expr& expr);

/// A map with the same elements, which is never folded.
Tensor Copy(const Tensor& tensor);

/// The same elements, which go to memory before anything reads them. Put it between the passes of a
/// long algorithm, so that they all share one kernel.
Tensor Stored(const Tensor& tensor);

/// `roots` and all that they read, in an order that they can be computed in. What `is_leaf` accepts
/// is listed, but not looked into.
std::vector<Tensor> Reachable(std::span<const Tensor> roots,
                              const std::function<bool(const Tensor&)>& is_leaf);

}  // namespace radeonml::ir
