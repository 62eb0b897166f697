// What an operator sees: one node of the model, with its inputs as tensors of the IR.
#pragma once

#include <functional>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "graph/graph.h"
#include "ir/guards.h"
#include "ir/tensor.h"
#include "ops/carriers.h"
#include "ops/repeater.h"
#include "ops/value.h"

namespace radeonml::ops {

// Operators are written in the vocabulary of the IR.
using namespace ir;

/// What makes one use of a random operator differ from every other.
struct Draw {
  Tensor run_number;  ///< A uint32 scalar, which counts the model's runs.
  Size number;        ///< Among the draws of this run.
};

/// Work that the host does in the middle of every run.
struct HostCall {
  using Function = std::function<std::vector<HostTensor>(std::vector<HostTensor> inputs)>;

  std::vector<Tensor> inputs;
  std::vector<Tensor> blanks;  ///< One of each output's type and shape.
  Function function;
};

/// What a node may ask of the lowering that it is a part of.
class Surroundings {
 public:
  virtual ~Surroundings() = default;

  virtual const graph::Type& TypeOf(graph::ValueId id) const = 0;
  virtual bool IsUsed(graph::ValueId id) const = 0;
  /// The value of a tensor that depends on data, by running what is pending.
  virtual HostTensor Read(const Tensor& tensor) = 0;
  /// The same as uniform expressions, which a plan takes any values of.
  virtual std::vector<Expr> ReadValues(const Tensor& tensor) = 0;
  /// Returns the outputs of the call, which comes after all that is pending.
  virtual std::vector<Tensor> CallHost(HostCall call) = 0;
  /// Null where loops must be unrolled.
  virtual std::unique_ptr<Repeater> StartLoop() = 0;
  virtual Values Call(const graph::Graph& graph, Values inputs) = 0;
  virtual void CountStep() = 0;
  virtual StringTable& strings() = 0;
  virtual Draw NextDraw() = 0;
  virtual std::optional<Shape> ResultShape(const graph::Graph& graph, size_t result,
                                           Values inputs) = 0;
  virtual void Repair(graph::RunRepair kind, std::string_view problem,
                      std::string_view meaning) = 0;

  std::vector<const Values*> kept;  ///< See `Keeping`.
  ComplexTable complexes;
  Size draws;  ///< How many the run has made.
};

/// While it lives, those values count as still to be used: should the device run, they are computed
/// and stay in memory.
class Keeping {
 public:
  Keeping(Surroundings& surroundings, const Values& values) : kept_(surroundings.kept) {
    kept_.push_back(&values);
  }
  ~Keeping() { kept_.pop_back(); }
  Keeping(const Keeping&) = delete;
  Keeping& operator=(const Keeping&) = delete;

 private:
  std::vector<const Values*>& kept_;
};

/// The same uniform value as a new argument of kernels, which do not show how it was computed.
Expr SymbolicValue(const Expr& uniform);
std::vector<Expr> Literals(const HostTensor& tensor);

class Node {
 public:
  Node(const graph::Node& node, Origin origin, Values inputs, Surroundings& surroundings);

  /// The same node and attributes, for an operator that is defined by another one.
  Node WithInputs(const std::vector<Tensor>& inputs) const {
    return {node_, origin_, {inputs.begin(), inputs.end()}, surroundings_};
  }
  /// The outputs of an operator of ai.onnx at its newest version, for one that is made of others.
  /// No default is filled in, and the inputs are of computable types.
  std::vector<Tensor> Apply(std::string_view op, const std::vector<Tensor>& inputs,
                            graph::Attributes attributes = {}, int output_count = 1) const;

  const graph::Node& definition() const { return node_; }
  Origin origin() const { return origin_; }
  /// The opset that introduced the definition in force.
  int version() const { return node_.version; }

  int InputCount() const { return static_cast<int>(inputs_.size()); }
  bool HasInput(int position) const {
    return position < InputCount() && !inputs_[position].IsNull();
  }
  const Tensor& Input(int position) const;
  const std::vector<Tensor>& Inputs() const { return inputs_; }
  int OutputCount() const { return static_cast<int>(node_.outputs.size()); }
  /// Whether anything reads that output. One that is not wanted may be left null.
  bool WantsOutput(int position) const;

  /// An input of any kind; none if it is left out.
  const Value& InputValue(int position) const;
  const Values& InputValues() const { return values_; }
  /// The element type that the model sees, where a tensor's own is only its carrier.
  DType InputType(int position) const;
  /// As the load-time check has inferred it. Unknown for an output that is left out.
  const graph::Type& OutputType(int position) const;

  /// Lowers the subgraph of an attribute.
  Values Call(std::string_view attribute, Values inputs) const {
    return surroundings_.Call(*Get<graph::Subgraph>(attribute), std::move(inputs));
  }
  /// The shape that a result of that call would have, for a subgraph that does not run and so
  /// reports no error. A size that only running could tell is 0, and nothing is returned if the
  /// rank is unknown.
  std::optional<Shape> ResultShape(std::string_view attribute, size_t result, Values inputs) const {
    return surroundings_.ResultShape(*Get<graph::Subgraph>(attribute), result, std::move(inputs));
  }
  /// As the load-time check has inferred it.
  const graph::Type& SubgraphInputType(std::string_view attribute, size_t input) const {
    return surroundings_.TypeOf(Get<graph::Subgraph>(attribute)->inputs.at(input));
  }
  Keeping Keep(const Values& values) const { return {surroundings_, values}; }
  /// Call this for each step that is unrolled. It throws once a run has had too many.
  void CountStep() const { surroundings_.CountStep(); }
  StringTable& strings() const { return surroundings_.strings(); }
  ComplexTable& complexes() const { return surroundings_.complexes; }
  Surroundings& surroundings() const { return surroundings_; }
  Draw NextDraw() const { return surroundings_.NextDraw(); }

  /// Attributes, with the defaults of the schema filled in. `Get` refuses one that is absent.
  bool Has(std::string_view name) const { return node_.attributes.contains(name); }
  template <typename T>
  bool Holds(std::string_view name) const {
    return Has(name) && std::holds_alternative<T>(node_.attributes.find(name)->second);
  }
  template <typename T>
  const T& Get(std::string_view name) const {
    const auto attribute = node_.attributes.find(name);
    const T* value =
        attribute == node_.attributes.end() ? nullptr : std::get_if<T>(&attribute->second);
    if (value == nullptr) Refuse("the attribute \"{}\" is missing", name);
    return *value;
  }
  template <typename T>
  T Get(std::string_view name, const T& fallback) const {
    return Has(name) ? Get<T>(name) : fallback;
  }
  int64_t Int(std::string_view name) const { return Get<int64_t>(name); }
  float Float(std::string_view name) const { return Get<float>(name); }
  const std::string& String(std::string_view name) const { return Get<std::string>(name); }
  /// False if it is absent.
  bool Flag(std::string_view name) const { return Get<int64_t>(name, 0) != 0; }
  /// Empty if it is absent.
  Dims Ints(std::string_view name) const { return Get<Dims>(name, {}); }
  /// A string that must be one of `choices`. It is the first of them if it is absent.
  std::string_view OneOf(std::string_view name,
                         std::initializer_list<std::string_view> choices) const;
  /// An element type of ONNX, or `fallback` if it is absent or 0.
  DType Type(std::string_view name, DType fallback) const;

  /// An axis of a tensor of that rank, which may count from the end.
  int Axis(int64_t axis, int rank) const;
  int Axis(std::string_view attribute, int rank) const { return Axis(Int(attribute), rank); }
  /// Several of them, in the order given. None may appear twice.
  std::vector<int> Axes(const Dims& axes, int rank) const;

  // The elements of a tensor, for the host. If they depend on data, this splits the run in two,
  // with a wait between: load from the tensor instead wherever no shape depends on it.
  /// The plain values in the tensor's own type, for string work. Each new value plans again.
  HostTensor Host(const Tensor& tensor) const;
  /// As uniform expressions of the tensor's type. Those that are not constant are symbolic.
  std::vector<Expr> HostValues(const Tensor& tensor) const;
  Shape HostSizes(int input) const;
  /// These two need a tensor with one element.
  Expr HostValue(int input) const;
  Size HostSize(int input) const { return Size(HostValue(input)); }
  /// A list that is an attribute in old versions and an input in new ones. Empty if it is absent.
  Shape List(std::string_view attribute, int input) const;

  /// The only element of an input, which must have just one.
  Expr ScalarInput(int input) const;

  /// Data as an index below `extent`, counting from the end if it is negative. Any other value
  /// makes the run fail in the name of this node.
  Expr CheckedIndex(const Expr& value, const Size& extent) const;
  /// The same, where a negative value is a bad index too.
  Expr CheckedPosition(const Expr& value, const Size& extent) const {
    return ToIndex(value, extent, origin_);
  }

  /// Reports an error that depends on sizes or values. The node and its inputs are named for you.
  template <typename... Args>
  [[noreturn]] void Refuse(fmt::format_string<Args...> format, Args&&... args) const {
    Fail(Status::kBadParameter, format, std::forward<Args>(args)...);
  }
  template <typename... Args>
  void Require(bool holds, fmt::format_string<Args...> format, Args&&... args) const {
    if (!holds) Refuse(format, std::forward<Args>(args)...);
  }
  /// Reports a mistake in the model whose meaning is clear. It returns unless the model was loaded
  /// strictly.
  void Repair(graph::RunRepair kind, std::string_view problem, std::string_view meaning) const {
    surroundings_.Repair(kind, problem, meaning);
  }

 private:
  const graph::Node& node_;
  Origin origin_;
  Values values_;
  std::vector<Tensor> inputs_;  ///< Null where a value is no tensor.
  Surroundings& surroundings_;
};

}  // namespace radeonml::ops
