// Builds a checked model from a graph of another kind. Each ONNX node is checked as it is added, so
// a translation can ask for the types of what it has made.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "frontend/load.h"
#include "graph/value_table.h"

namespace radeonml::frontend {

class Builder;

/// A tensor in a builder. A null one stands for an optional input that is left out.
class Term {
 public:
  Term() = default;
  Term(Builder& builder, ValueId id) : builder_(&builder), id_(id) {}

  explicit operator bool() const { return builder_ != nullptr; }
  Builder& builder() const { return *builder_; }
  ValueId id() const { return id_; }

  Value& value() const;
  DType dtype() const { return value().type.dtype; }
  std::optional<int64_t> Rank() const;
  /// A negative axis counts from the end.
  std::optional<int64_t> Size(int64_t axis) const;
  /// Null unless every run has the same elements.
  const HostTensor* Constant() const;

  /// New constants in the same builder: a scalar of this one's type, and a vector of int64.
  Term Scalar(double number) const;
  Term Ints(const Dims& numbers) const;

 private:
  Builder* builder_ = nullptr;
  ValueId id_ = kNoValue;
};

/// The outputs of a node. Most have one.
struct Terms : std::vector<Term> {
  using vector::vector;
  Terms(Term only) : vector{only} {}
};

/// Every call that adds something throws a `LoadError` if it does not fit.
class Builder {
 public:
  explicit Builder(Options options) : options_(std::move(options)) {}
  Builder(const Builder&) = delete;
  Builder& operator=(const Builder&) = delete;

  /// Attributes the nodes that are added from now on to the user's node at `location`.
  void Begin(std::shared_ptr<const Location> location);
  /// Removes all that was added since `Begin`.
  void Abandon() noexcept;

  Term Input(Type type, std::optional<HostTensor> initializer = std::nullopt);
  Term Constant(HostTensor tensor);
  /// An operator of ai.onnx at opset 23. A few integers that depend on constants alone are computed
  /// at once.
  Terms Apply(const std::string& op, std::span<const Term> inputs, Attributes attributes,
              size_t output_count);
  /// Adds a whole model, and gives its outputs. `inputs` feed those that have no initializer, in
  /// order, whatever sizes they declare.
  Terms Include(const CheckedModel& model, std::span<const Term> inputs);
  /// An operator of ops/filters.cpp, whose output has the type of `like`. If it fails in a run, the
  /// error names `blamed`.
  Term Internal(std::string op, const Terms& inputs, Term like,
                std::shared_ptr<const Location> blamed = nullptr);
  /// Gives `term` a name by which the user can ask for it, on a copy if necessary.
  Term Named(Term term, std::string name);

  /// States the rank of a term that has none, and so of the inputs that it follows from.
  void AssumeRank(Term term, int64_t rank);

  ValueTable& values() { return values_; }
  /// Describes terms for the report, leaving out null ones.
  std::vector<InputRecord> Records(std::span<const Term> terms,
                                   std::span<const std::string> labels) const;
  CheckedModel Model(std::span<const Term> outputs) const;

 private:
  std::optional<HostTensor> Fold(Node node, const Type& type) const;

  Options options_;
  ValueTable values_;
  Graph graph_;

  std::shared_ptr<const Location> location_;
  /// The counts at `Begin`.
  ValueId first_value_ = 0;
  size_t first_node_ = 0;
};

}  // namespace radeonml::frontend
