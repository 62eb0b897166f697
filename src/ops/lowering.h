#pragma once

#include <span>
#include <vector>

#include "import/graph.h"
#include "ops/node.h"

namespace radeonml::ops {

/// Turns a checked model into tensors of the IR, for one set of input shapes.
///
/// It is a partial evaluator: constants and shapes are computed as it goes, and all else is left
/// pending. A tensor's origin is the position of its node in the model's graph.
class Lowering {
 public:
  Lowering(const import::CheckedModel& model, Reader read);

  /// Supplies an input of the graph, in place of its initializer if it has one.
  void Bind(import::ValueId value, Tensor tensor) { values_[value] = std::move(tensor); }

  /// Lowers the nodes that `outputs` need. A fault is thrown in the name of its node.
  std::vector<Tensor> Lower(std::span<const import::ValueId> outputs);

  /// The tensors that are still to be used. For the reader, which may keep them for later.
  std::vector<Tensor> LiveTensors() const;
  /// Null if that value has not been lowered yet, or is no longer needed.
  const Tensor& Peek(import::ValueId value) const { return values_[value]; }

 private:
  const Tensor& ValueOf(import::ValueId value);
  std::vector<Origin> CountUses(std::span<const import::ValueId> outputs);
  void LowerNode(Origin origin);
  std::string DescribeFault(const import::Node& node, std::string_view cause) const;

  const import::CheckedModel& model_;
  Reader read_;
  std::vector<Tensor> values_;
  std::vector<int> uses_;
};

/// A fault that the reader met. It already names its node, so the lowering passes it on as it is.
class ReaderError : public Error {
 public:
  explicit ReaderError(const Error& cause) : Error(cause) {}
};

/// Throws the error for an index that was out of range in the node `origin`.
[[noreturn]] void FailOnIndex(const import::CheckedModel& model, Origin origin);

}  // namespace radeonml::ops
