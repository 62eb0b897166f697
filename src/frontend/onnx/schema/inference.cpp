#include "frontend/onnx/schema/inference.h"

#include <algorithm>
#include <list>

#include "frontend/onnx/proto/tensor_proto.h"
#include "frontend/onnx/proto/type_proto.h"
#include "frontend/onnx/schema/schema.h"
#include "graph/conditions.h"
#include "graph/contrib/definition.h"
#include "graph/load_error.h"
#include "graph/text.h"

namespace radeonml::frontend {
namespace {

/// Larger constants are weights, which decide no shape and are not worth a copy.
constexpr int64_t kMaxConstantElements = 4096;

class SubgraphInferencer final : public onnx::GraphInferencer {
 public:
  SubgraphInferencer(std::string attribute, const InferSubgraph& infer,
                     google::protobuf::Arena& arena)
      : attribute_(std::move(attribute)), infer_(infer), arena_(arena) {}

  std::vector<const onnx::TypeProto*> doInferencing(
      const std::vector<const onnx::TypeProto*>& input_types,
      const std::vector<const onnx::TensorProto*>& /*input_data*/) override {
    std::vector<Type> inputs;
    inputs.reserve(input_types.size());
    // The only input that an operator with a body can leave out is a Loop's condition.
    for (const auto* type : input_types) {
      inputs.push_back(type ? ReadType(*type) : TensorType(DType::kBool));
    }
    const std::vector<Type> outputs = infer_(attribute_, inputs);
    invalid_ = !std::ranges::all_of(outputs, IsKnown);
    if (outputs.empty()) Reject(codes::kArity, "its {} has no outputs", attribute_);
    std::vector<const onnx::TypeProto*> pointers;
    pointers.reserve(outputs.size());
    for (const Type& type : outputs) pointers.push_back(ToProto(type, arena_));
    return pointers;
  }

  bool invalid() const { return invalid_; }

 private:
  std::string attribute_;
  const InferSubgraph& infer_;
  google::protobuf::Arena& arena_;
  bool invalid_ = false;
};

class Context final : public onnx::InferenceContext {
 public:
  Context(const NodeView& node, const BoundAttributes& attributes, size_t output_count,
          const InferSubgraph& infer_subgraph)
      : node_(node),
        attributes_(attributes),
        infer_subgraph_(infer_subgraph),
        inputs_(node.input_count()),
        outputs_(output_count) {
    for (size_t i = 0; i < inputs_.size(); ++i) inputs_[i] = ToProto(node.TypeOf(i), arena_);
    for (onnx::TypeProto*& output : outputs_) output = ToProto({}, arena_);
    AdaptInputs();
    // A repair may have corrected what the file says.
    if (const auto* kernel = node.Find<Dims>("kernel_shape")) {
      kernel_shape_.emplace().set_type(onnx::AttributeProto::INTS);
      kernel_shape_->mutable_ints()->Assign(kernel->begin(), kernel->end());
    }
  }

  const onnx::AttributeProto* getAttribute(const std::string& name) const override {
    if (kernel_shape_ && name == "kernel_shape") return &*kernel_shape_;
    const auto found = attributes_.find(name);
    return found == attributes_.end() ? nullptr : found->second.proto;
  }
  size_t getNumInputs() const override { return inputs_.size(); }
  const onnx::TypeProto* getInputType(size_t index) const override {
    if (index >= inputs_.size()) Reject(codes::kArity, "needs an input {}", index);
    return node_.Has(index) ? inputs_[index] : nullptr;
  }
  const onnx::TensorProto* getInputData(size_t index) const override {
    const HostTensor* constant = node_.Constant(index);
    if (!constant || constant->count() > kMaxConstantElements) return nullptr;
    // libonnx refuses a k of 0, and negative indices, both of which have an answer.
    if (Is("TopK") && index == 1 && constant->ToInts() == Dims{0}) return nullptr;
    if (Is("OneHot") && index == 0) return nullptr;
    onnx::TensorProto& proto = constants_.emplace_back(ToProto(*constant));
    if (IsFrameLengthInAList(index)) proto.clear_dims();
    return &proto;
  }
  const onnx::SparseTensorProto* getInputSparseData(size_t /*index*/) const override {
    return nullptr;
  }
  const onnx::TensorShapeProto* getSymbolicInput(size_t /*index*/) const override {
    return nullptr;
  }
  size_t getNumOutputs() const override { return outputs_.size(); }
  onnx::TypeProto* getOutputType(size_t index) override {
    if (index >= outputs_.size()) Reject(codes::kArity, "needs an output {}", index);
    return outputs_[index];
  }
  onnx::GraphInferencer* getGraphAttributeInferencer(const std::string& name) override {
    return &subgraphs_.emplace_back(name, infer_subgraph_, arena_);
  }
  std::string getDisplayName() const override { return "this node"; }

  const std::vector<onnx::TypeProto*>& outputs() const { return outputs_; }
  bool HasInvalidSubgraph() const {
    return std::ranges::any_of(subgraphs_, &SubgraphInferencer::invalid);
  }

 private:
  bool Is(std::string_view op) const { return node_.node().op == op; }
  bool IsFrameLengthInAList(size_t index) const {
    return Is("STFT") && index == 3 && node_.Rank(3) == 1 && node_.Size(3, 0).value_or(1) == 1;
  }
  onnx::TensorShapeProto& ShapeOf(size_t index) {
    return *inputs_[index]->mutable_tensor_type()->mutable_shape();
  }

  /// Keeps from libonnx what it would misjudge, or refuse although it runs.
  void AdaptInputs() {
    // It takes sizes of an unknown length to be empty. There must be one for each axis.
    if (Is("Resize") && node_.Has(3) && !node_.Size(3, 0) && node_.Rank(0)) {
      const auto* axes = node_.Find<Dims>("axes");
      ShapeOf(3).clear_dim();
      ShapeOf(3).add_dim()->set_dim_value(axes ? std::ssize(*axes) : *node_.Rank(0));
    }
    // A Loop's body gets its condition in the shape that it declares.
    if (Is("Loop") && node_.Has(1)) inputs_[1]->mutable_tensor_type()->clear_shape();
    // It adds up the sizes of a Concat in 32 bits.
    for (size_t i = 0; Is("Concat") && i < inputs_.size(); ++i) {
      if (!inputs_[i]->tensor_type().has_shape()) continue;
      for (auto& dim : *ShapeOf(i).mutable_dim()) {
        if (dim.dim_value() > INT32_MAX / std::ssize(inputs_)) dim.clear_dim_value();
      }
    }
    // It refuses one side of a complex signal's spectrum.
    if (Is("STFT") && node_.Rank(0) == 3 && node_.Size(0, 2) == 2)
      ShapeOf(0).mutable_dim(2)->clear_dim_value();
    if (IsFrameLengthInAList(3)) ShapeOf(3).clear_dim();
  }

  const NodeView& node_;
  const BoundAttributes& attributes_;
  const InferSubgraph& infer_subgraph_;
  google::protobuf::Arena arena_;
  std::vector<onnx::TypeProto*> inputs_;
  std::vector<onnx::TypeProto*> outputs_;
  std::optional<onnx::AttributeProto> kernel_shape_;
  mutable std::list<onnx::TensorProto> constants_;
  std::list<SubgraphInferencer> subgraphs_;
};

/// Each output has the type and shape of the input in its position.
void InferLikeInputs(onnx::InferenceContext& context) {
  for (size_t i = 0; i < context.getNumOutputs(); ++i) {
    *context.getOutputType(i) = *context.getInputType(i);
  }
}

/// Version 1 of Cast spells its type out.
void InferCastByName(onnx::InferenceContext& context) {
  auto to = onnx::TensorProto::UNDEFINED;
  const std::string& name = context.getAttribute("to")->s();
  if (!onnx::TensorProto::DataType_Parse(name, &to)) {
    Reject(codes::kAttributeValue, "{} is not an element type", Quote(name));
  }
  InferLikeInputs(context);
  context.getOutputType(0)->mutable_tensor_type()->set_elem_type(to);
}

/// libonnx's function for this schema, or a stand-in where it has none.
onnx::InferenceFunction InferenceOf(const onnx::OpSchema& schema) {
  if (schema.has_type_and_shape_inference_function()) {
    return schema.GetTypeAndShapeInferenceFunction();
  }
  if (IsOneOf(schema.Name(), "Gradient GroupNormalization MeanVarianceNormalization")) {
    return InferLikeInputs;
  }
  if (schema.Name() == "Cast") return InferCastByName;
  // The version that deprecates an operator changes nothing else.
  const onnx::OpSchema* earlier =
      onnx::OpSchemaRegistry::Schema(schema.Name(), schema.since_version() - 1, schema.domain());
  return (schema.deprecated() && earlier ? *earlier : schema).GetTypeAndShapeInferenceFunction();
}

LoadError ToLoadError(std::string_view message) {
  const bool about_types = message.starts_with("[TypeInferenceError] ");
  if (const size_t end = message.find("Error] "); end != std::string_view::npos) {
    message.remove_prefix(message.find(' ', end) + 1);
  }
  return {about_types ? codes::kTypeMismatch : codes::kShapeMismatch, std::string(message)};
}

Type ReadOutput(const onnx::TypeProto& proto) {
  for (int axis = 0; const auto& dim : proto.tensor_type().shape().dim()) {
    if (dim.dim_value() < 0) {
      Reject(codes::kShapeMismatch, "axis {} of its output would have size {}", axis,
             dim.dim_value());
    }
    ++axis;
  }
  return ReadType(proto);
}

}  // namespace

std::optional<std::vector<Type>> InferTypes(const onnx::OpSchema& schema, const NodeView& node,
                                            const BoundAttributes& attributes, size_t output_count,
                                            const InferSubgraph& infer_subgraph) {
  const contrib::Definition* definition = contrib::Find(schema.domain(), schema.Name());
  if (definition && definition->rule) {
    std::vector<Type> types = definition->rule(node);
    types.resize(output_count);
    CompleteOutputTypes(schema, node, types);
    return types;
  }
  Context context(node, attributes, output_count, infer_subgraph);
  try {
    InferenceOf(schema)(context);
  } catch (const Error&) {
    throw;
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception& error) {
    if (!context.HasInvalidSubgraph()) throw ToLoadError(error.what());
  }
  if (context.HasInvalidSubgraph()) return std::nullopt;
  std::vector<Type> types(output_count);
  std::ranges::transform(context.outputs(), types.begin(),
                         [](const onnx::TypeProto* proto) { return ReadOutput(*proto); });
  CompleteOutputTypes(schema, node, types);
  CorrectShapes(node, types);
  return types;
}

}  // namespace radeonml::frontend
