// Calls the application's operators.
#include "api/operators.h"

#include <deque>
#include <optional>
#include <variant>

#include "api/handles.h"
#include "graph/load_error.h"
#include "graph/types.h"

namespace radeonml::api {
namespace {

/// The array that an `rml_node` points to, and all that its operands point to.
class Operands {
 public:
  size_t size() const { return pointers_.size(); }
  const rml_operand* const* data() const { return pointers_.data(); }

  void Add(const graph::Type& type, const void* elements = nullptr, const char* name = "") {
    Item& item = items_.emplace_back();
    const rml_value_info info = item.shape.Describe(IsKnown(type) ? type : graph::TensorType({}));
    item.operand = {sizeof(rml_operand), name,      info.element_type,          0,
                    info.rank,           info.dims, const_cast<void*>(elements)};
    pointers_.push_back(&item.operand);
  }

  void Add(const HostTensor& tensor, const char* name = "") {
    const std::span<const std::byte> bytes = tensor.bytes();
    const void* elements = bytes.data();
    if (tensor.dtype() == DType::kString) {
      std::vector<const char*>& texts = texts_.emplace_back();
      for (const std::string& text : kept_.emplace_back(tensor).strings())
        texts.push_back(text.c_str());
      elements = static_cast<const void*>(texts.data());
    } else if (reinterpret_cast<uintptr_t>(elements) % alignof(int64_t) != 0) {
      elements =
          kept_.emplace_back(tensor.dtype(), tensor.dims(), std::vector(bytes.begin(), bytes.end()))
              .bytes()
              .data();
    } else {
      kept_.push_back(tensor);
    }
    Add(graph::TypeOf(tensor), elements, name);
  }

 private:
  struct Item {
    ValueInfoStorage shape;
    rml_operand operand{};
  };

  std::deque<Item> items_;
  std::vector<const rml_operand*> pointers_;
  std::deque<HostTensor> kept_;
  std::deque<std::vector<const char*>> texts_;
};

HostTensor ToTensor(const std::string& name, const graph::Attribute& attribute) {
  using std::get_if;
  const auto floats = [](Dims dims, std::span<const float> values) {
    const std::span bytes = std::as_bytes(values);
    return HostTensor(DType::kFloat32, std::move(dims), std::vector(bytes.begin(), bytes.end()));
  };
  if (const auto* one = get_if<int64_t>(&attribute))
    return HostTensor::FromInts(DType::kInt64, {}, {one, 1});
  if (const auto* all = get_if<Dims>(&attribute))
    return HostTensor::FromInts(DType::kInt64, {std::ssize(*all)}, *all);
  if (const auto* one = get_if<float>(&attribute)) return floats({}, {one, 1});
  if (const auto* all = get_if<std::vector<float>>(&attribute))
    return floats({std::ssize(*all)}, *all);
  if (const auto* one = get_if<std::string>(&attribute)) return {{}, std::vector{*one}};
  if (const auto* all = get_if<std::vector<std::string>>(&attribute))
    return {{std::ssize(*all)}, *all};
  if (const auto* tensor = get_if<HostTensor>(&attribute)) return *tensor;
  if (const auto* sparse = get_if<graph::SparseTensor>(&attribute)) return sparse->dense;
  Fail(Status::kNotImplemented, "attribute {:?} is not numbers, strings or one tensor", name);
}

/// What a callback's `rml_node` really is.
struct Invocation : rml_node {
  static Invocation& Of(const rml_node* node) {
    return const_cast<Invocation&>(static_cast<const Invocation&>(*NotNull(node, "node")));
  }

  std::vector<graph::Type>* inferred = nullptr;
  std::string failure;
};

class Callbacks final : public graph::CustomOperator {
 public:
  explicit Callbacks(const rml_operator& given)
      : infer_(given.infer), compute_(given.compute), user_data_(given.user_data) {}

  std::vector<graph::Type> Infer(const graph::Node& node, std::span<const graph::Type> types,
                                 size_t count) const override {
    std::vector<graph::Type> inferred(count);
    Operands inputs;
    Operands outputs;
    for (const graph::Type& type : types) inputs.Add(type);
    for (const graph::Type& type : inferred) outputs.Add(type);
    Invoke(node, inputs, outputs, &inferred);
    for (size_t i = 0; i < count; ++i) {
      if (!IsKnown(inferred[i]))
        Refuse("the application's shape function did not set output {}", i);
    }
    return inferred;
  }

  std::vector<HostTensor> Compute(const graph::Node& node,
                                  std::span<const std::optional<HostTensor>> values,
                                  std::span<const graph::Type> types) const override {
    Operands inputs;
    for (const std::optional<HostTensor>& value : values)
      value ? inputs.Add(*value) : inputs.Add(graph::Type{});
    Operands outputs;
    std::vector<HostTensor> results;
    for (const graph::Type& type : types) {
      Dims dims;
      for (const graph::Dim& dim : *type.shape) dims.push_back(*dim.size);
      // Nothing else has seen this tensor yet, so the callback may fill it.
      outputs.Add(results.emplace_back(type.dtype, dims,
                                       std::vector<std::byte>(ByteSize(type.dtype, dims))));
    }
    Invoke(node, inputs, outputs, nullptr);
    return results;
  }

 private:
  /// It computes, unless shapes are to be `inferred`.
  void Invoke(const graph::Node& node, const Operands& inputs, const Operands& outputs,
              std::vector<graph::Type>* inferred) const {
    Operands attributes;
    for (const auto& [name, value] : node.attributes)
      attributes.Add(ToTensor(name, value), name.c_str());
    Invocation invocation{
        {sizeof(rml_node), node.location->name.c_str(), node.location->opset, inputs.size(),
         inputs.data(), outputs.size(), outputs.data(), attributes.size(), attributes.data()},
        inferred};
    const auto status = [&] {
      const CallersModes modes;
      return NumberOf((inferred != nullptr ? infer_ : compute_)(&invocation, user_data_));
    }();
    if (status == RML_OK && invocation.failure.empty()) return;
    Refuse("the application's {} failed: {}", inferred != nullptr ? "shape function" : "operator",
           invocation.failure.empty() ? fmt::format("it returned {}", status) : invocation.failure);
  }

  rml_node_callback infer_;
  rml_node_callback compute_;
  void* user_data_;
};

graph::Type OutputType(const rml_element_type& element_type, int64_t rank, const int64_t* dims) {
  graph::Type type = graph::TensorType(ToDType(element_type));
  if (!SuitsCustomOperator(type)) Refuse("an output cannot be of {}", type.dtype);
  if (rank < 0) return type;
  graph::CheckRankLimit(rank);
  type.shape.emplace();
  for (const int64_t size : Array(dims, rank, "dims")) {
    type.shape->push_back({size < 0 ? std::nullopt : std::optional(size)});
  }
  return type;
}

}  // namespace

std::shared_ptr<const graph::CustomOperator> ToCustomOperator(const rml_operator& given) {
  return std::make_shared<Callbacks>(given);
}

}  // namespace radeonml::api

using namespace radeonml;
using namespace radeonml::api;

rml_status rmlSetNodeOutput(const rml_node* node, size_t index, rml_element_type element_type,
                            int64_t rank, const int64_t* dims) {
  const rml_status status = Guard(__func__, [&] {
    std::vector<graph::Type>* inferred = Invocation::Of(node).inferred;
    if (inferred == nullptr) Refuse("only the shape function may set an output");
    At(*inferred, index);
    (*inferred)[index] = OutputType(element_type, rank, dims);
  });
  if (status != RML_OK && node != nullptr) rmlFailNode(node, LastError());
  return status;
}

rml_status rmlFailNode(const rml_node* node, const char* message) {
  const rml_status status =
      Guard(__func__, [&] { Invocation::Of(node).failure = NotNull(message, "message"); });
  return status == RML_OK ? RML_ERROR_BAD_PARAMETER : status;
}
