// What an operator sees: one node of the model, with its inputs as tensors of the IR.
#pragma once

#include <functional>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "import/graph.h"
#include "ir/tensor.h"

namespace radeonml::ops {

// Operators are written in the vocabulary of the IR.
using namespace ir;

/// Gives the value of a tensor that depends on data, by running what is pending.
using Reader = std::function<HostTensor(const Tensor&)>;

class Node {
 public:
  Node(const import::Node& node, Origin origin, std::vector<Tensor> inputs, const Reader& read)
      : node_(node), origin_(origin), inputs_(std::move(inputs)), read_(read) {}

  /// The same node and attributes, for an operator that is defined by another one.
  Node WithInputs(std::vector<Tensor> inputs) const {
    return {node_, origin_, std::move(inputs), read_};
  }

  /// The opset that introduced the definition in force.
  int version() const { return node_.version; }

  int InputCount() const { return static_cast<int>(inputs_.size()); }
  bool HasInput(int position) const {
    return position < InputCount() && !inputs_[position].IsNull();
  }
  const Tensor& Input(int position) const;
  const std::vector<Tensor>& Inputs() const { return inputs_; }
  int OutputCount() const { return static_cast<int>(node_.outputs.size()); }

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
  /// An element type, or `fallback` if it is absent or 0.
  DType Type(std::string_view name, DType fallback) const;

  /// An axis of a tensor of that rank, which may count from the end.
  int Axis(int64_t axis, int rank) const;
  int Axis(std::string_view attribute, int rank) const { return Axis(Int(attribute), rank); }
  /// Several of them, in the order given. None may appear twice.
  std::vector<int> Axes(const Dims& axes, int rank) const;

  // The elements of a tensor, for the host. If they depend on data, this splits the run in two, and
  // each new value plans again: load from the tensor instead wherever no shape depends on it.
  /// As uniform expressions of the tensor's type. Those that are not constant are marked.
  std::vector<Expr> HostValues(const Tensor& tensor) const;
  Shape HostSizes(int input) const;
  /// These two are of a tensor with one element.
  Expr HostValue(int input) const;
  Size HostSize(int input) const { return Size(HostValue(input)); }
  /// Without marks, so only for what decides the structure of a kernel, such as axes.
  Dims HostInts(int input) const { return HostSizes(input).dims(); }
  /// A list that is an attribute in old versions and an input in new ones. Empty if it is absent.
  Shape List(std::string_view attribute, int input) const;

  /// The only element of an input, which must have just one.
  Expr ScalarInput(int input) const;

  /// Data as an index below `extent`, counting from the end if it is negative. Any other value
  /// makes the run fail in the name of this node.
  Expr CheckedIndex(const Expr& value, const Size& extent) const;
  /// The same, where a negative value is a fault too.
  Expr CheckedPosition(const Expr& value, const Size& extent) const {
    return ToIndex(value, extent, origin_);
  }

  /// Reports a fault that depends on sizes or values. The node and its inputs are named for you.
  template <typename... Args>
  [[noreturn]] void Refuse(fmt::format_string<Args...> format, Args&&... args) const {
    Fail(Status::kBadParameter, format, std::forward<Args>(args)...);
  }
  template <typename... Args>
  void Require(bool holds, fmt::format_string<Args...> format, Args&&... args) const {
    if (!holds) Refuse(format, std::forward<Args>(args)...);
  }

 private:
  const import::Node& node_;
  Origin origin_;
  std::vector<Tensor> inputs_;
  const Reader& read_;
};

}  // namespace radeonml::ops
