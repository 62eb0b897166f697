#include "ort/model_writer.h"

#include <onnx/onnx_pb.h>

#include <deque>
#include <set>

#include "ort/memory.h"

namespace radeonml::ort {
namespace {

/// Larger constants are weights, whose values decide no shape.
constexpr size_t kMostSmallElements = 256;

/// How much of a shape is written.
enum class Detail : uint8_t { kNone, kRank, kSizes };

std::vector<Ort::ConstValueInfo> Present(std::vector<Ort::ConstValueInfo> values) {
  std::erase_if(values, [](const OrtValueInfo* value) { return value == nullptr; });
  return values;
}

std::string NameOf(Ort::ConstValueInfo value) { return value == nullptr ? "" : value.GetName(); }

template <typename TypeInfo>
void WriteType(const TypeInfo& info, Detail detail, onnx::TypeProto& proto) {
  switch (info.GetONNXType()) {
    case ONNX_TYPE_TENSOR: {
      const auto tensor = info.GetTensorTypeAndShapeInfo();
      proto.mutable_tensor_type()->set_elem_type(tensor.GetElementType());
      if (detail == Detail::kNone || !tensor.HasShape()) return;
      onnx::TensorShapeProto& shape = *proto.mutable_tensor_type()->mutable_shape();
      const std::vector<const char*> names = tensor.GetSymbolicDimensions();
      for (size_t axis = 0; const int64_t size : tensor.GetShape()) {
        onnx::TensorShapeProto::Dimension& dim = *shape.add_dim();
        if (detail == Detail::kRank) continue;
        if (*names[axis] != '\0') dim.set_dim_param(names[axis]);
        if (size >= 0) dim.set_dim_value(size);
        ++axis;
      }
      return;
    }
    case ONNX_TYPE_SEQUENCE:
      return WriteType(info.GetSequenceTypeInfo().GetSequenceElementType(), detail,
                       *proto.mutable_sequence_type()->mutable_elem_type());
    case ONNX_TYPE_OPTIONAL:
      return WriteType(info.GetOptionalTypeInfo().GetOptionalElementType(), detail,
                       *proto.mutable_optional_type()->mutable_elem_type());
    case ONNX_TYPE_MAP:
      proto.mutable_map_type()->set_key_type(info.GetMapTypeInfo().GetMapKeyType());
      return WriteType(info.GetMapTypeInfo().GetMapValueType(), detail,
                       *proto.mutable_map_type()->mutable_value_type());
    default: throw Ort::Exception("a value has a type that is not ONNX's", ORT_NOT_IMPLEMENTED);
  }
}

void Declare(Ort::ConstValueInfo value, Detail detail, onnx::ValueInfoProto& proto) {
  proto.set_name(value.GetName());
  WriteType(value.TypeInfo(), detail, *proto.mutable_type());
}

template <typename T>
T Single(Ort::ConstOpAttr attribute) {
  T value{};
  Ort::ThrowOnError(attribute.GetValue(value));
  return value;
}

template <typename T, typename Field>
void CopyList(Ort::ConstOpAttr attribute, Field& field) {
  std::vector<T> values;
  Ort::ThrowOnError(attribute.GetValueArray(values));
  field.Assign(values.begin(), values.end());
}

class ModelWriter {
 public:
  ModelWriter(Ort::ConstGraph graph, bool takes_weights)
      : takes_weights_(takes_weights), is_main_(graph.GetParentNode() == nullptr) {
    model_.set_ir_version(onnx::IR_VERSION);
    for (const auto& [domain, version] : graph.GetOperatorSets()) {
      onnx::OperatorSetIdProto& opset = *model_.add_opset_import();
      opset.set_domain(domain);
      opset.set_version(version);
    }
  }

  void Add(Ort::ConstNode node) {
    for (const Ort::ConstValueInfo& input : InputsOf(node)) {
      if (defined_.insert(input.GetName()).second) AddSource(input, DetailOf(input, node));
    }
    WriteNode(node, *model_.mutable_graph()->add_node());
    for (const Ort::ConstValueInfo& output : OutputsOf(node)) defined_.insert(output.GetName());
  }

  Loaded Load(std::span<const Ort::ConstValueInfo> outputs) {
    for (const Ort::ConstValueInfo& output : outputs)
      model_.mutable_graph()->add_output()->set_name(output.GetName());
    const std::string bytes = model_.SerializeAsString();
    const rml_load_options options{
        .struct_size = sizeof options, .num_files = files_.size(), .files = files_.data()};
    rml_graph graph = nullptr;
    rml_report report = nullptr;
    const rml_status status = rmlLoadGraphFromBufferEx(
        bytes.size(), bytes.data(), RML_GRAPH_FORMAT_ONNX, &options, &graph, &report);
    if (report == nullptr) throw cli::LibraryError(status);
    return {status, cli::GraphHandle(graph), cli::ReportHandle(report)};
  }

 private:
  Detail DetailOf(Ort::ConstValueInfo value, Ort::ConstNode reader) const {
    // By itself, a branch would be held to shapes at which it is never taken.
    if (!takes_weights_) return reader.GetSubgraphs().empty() ? Detail::kSizes : Detail::kNone;
    // ONNX Runtime holds only the application's feeds to their sizes. Others may be stale.
    return is_main_ && (value.IsRequiredGraphInput() || value.IsOptionalGraphInput())
               ? Detail::kSizes
               : Detail::kRank;
  }

  void AddSource(Ort::ConstValueInfo value, Detail detail) {
    onnx::GraphProto& graph = *model_.mutable_graph();
    if (value.IsConstantInitializer() &&
        (takes_weights_ ||
         value.TypeInfo().GetTensorTypeAndShapeInfo().GetElementCount() <= kMostSmallElements)) {
      return WriteInitializer(value, *graph.add_initializer());
    }
    Declare(value, detail, *graph.add_input());
  }

  void WriteInitializer(Ort::ConstValueInfo value, onnx::TensorProto& proto) {
    Ort::ConstValue tensor{nullptr};
    Ort::ThrowOnError(value.GetInitializer(tensor));
    proto.set_name(value.GetName());
    WriteTensor(tensor, proto);
  }

  /// Its elements stay where they are until the load, and so count towards no limit of protobuf's.
  void WriteTensor(Ort::ConstValue tensor, onnx::TensorProto& proto) {
    const View view(tensor);
    proto.set_data_type(view.type);
    proto.mutable_dims()->Assign(view.dims.begin(), view.dims.end());
    if (view.type == RML_ELEMENT_STRING) {
      for (const std::string& text : StringsOf(tensor)) proto.add_string_data(text);
      return;
    }
    const std::string& name = file_names_.emplace_back(std::to_string(files_.size()));
    files_.push_back({sizeof(rml_memory_file), name.c_str(), view.bytes.data(), view.bytes.size()});
    proto.set_data_location(onnx::TensorProto::EXTERNAL);
    onnx::StringStringEntryProto& location = *proto.add_external_data();
    location.set_key("location");
    location.set_value(name);
  }

  void WriteAttribute(Ort::ConstOpAttr attribute, onnx::AttributeProto& proto) {
    switch (attribute.GetType()) {
      case ORT_OP_ATTR_INT:
        proto.set_type(onnx::AttributeProto::INT);
        return proto.set_i(Single<int64_t>(attribute));
      case ORT_OP_ATTR_FLOAT:
        proto.set_type(onnx::AttributeProto::FLOAT);
        return proto.set_f(Single<float>(attribute));
      case ORT_OP_ATTR_STRING:
        proto.set_type(onnx::AttributeProto::STRING);
        return proto.set_s(Single<std::string>(attribute));
      case ORT_OP_ATTR_INTS:
        proto.set_type(onnx::AttributeProto::INTS);
        return CopyList<int64_t>(attribute, *proto.mutable_ints());
      case ORT_OP_ATTR_FLOATS:
        proto.set_type(onnx::AttributeProto::FLOATS);
        return CopyList<float>(attribute, *proto.mutable_floats());
      case ORT_OP_ATTR_STRINGS:
        proto.set_type(onnx::AttributeProto::STRINGS);
        return CopyList<std::string>(attribute, *proto.mutable_strings());
      case ORT_OP_ATTR_TENSOR:
        proto.set_type(onnx::AttributeProto::TENSOR);
        Ort::ThrowOnError(attribute.GetTensorAttributeAsOrtValue(kept_.emplace_back(nullptr)));
        return WriteTensor(kept_.back().GetConst(), *proto.mutable_t());
      default:
        throw Ort::Exception("ONNX Runtime does not show attribute " + proto.name(),
                             ORT_NOT_IMPLEMENTED);
    }
  }

  void WriteNode(Ort::ConstNode node, onnx::NodeProto& proto) {
    proto.set_name(node.GetName());
    proto.set_domain(node.GetDomain());
    proto.set_op_type(node.GetOperatorType());
    for (const Ort::ConstValueInfo& input : node.GetInputs()) proto.add_input(NameOf(input));
    for (const Ort::ConstValueInfo& output : node.GetOutputs()) proto.add_output(NameOf(output));
    for (const Ort::ConstOpAttr& attribute : node.GetAttributes()) {
      // ONNX Runtime shows that operator's attribute only in the output, and fails to give its
      // type.
      const bool is_type = proto.op_type() == "Optional";
      if (!is_type && attribute.GetType() == ORT_OP_ATTR_GRAPH) continue;
      onnx::AttributeProto& written = *proto.add_attribute();
      written.set_name(attribute.GetName());
      if (is_type) {
        written.set_type(onnx::AttributeProto::TYPE_PROTO);
        WriteType(OutputsOf(node).at(0).TypeInfo().GetOptionalTypeInfo().GetOptionalElementType(),
                  Detail::kNone, *written.mutable_tp());
      } else {
        WriteAttribute(attribute, written);
      }
    }
    for (const auto& [name, subgraph] : node.GetSubgraphs()) {
      onnx::AttributeProto& attribute = *proto.add_attribute();
      attribute.set_name(name);
      attribute.set_type(onnx::AttributeProto::GRAPH);
      WriteSubgraph(subgraph, *attribute.mutable_g());
    }
  }

  void WriteSubgraph(Ort::ConstGraph graph, onnx::GraphProto& proto) {
    proto.set_name(graph.GetName());
    for (const Ort::ConstValueInfo& input : graph.GetInputs())
      Declare(input, Detail::kSizes, *proto.add_input());
    for (const Ort::ConstValueInfo& output : graph.GetOutputs())
      Declare(output, Detail::kSizes, *proto.add_output());
    for (const Ort::ConstValueInfo& constant : graph.GetInitializers()) {
      if (!constant.IsFromOuterScope()) WriteInitializer(constant, *proto.add_initializer());
    }
    for (const Ort::ConstNode& node : graph.GetNodes()) WriteNode(node, *proto.add_node());
  }

  bool takes_weights_;
  bool is_main_;
  onnx::ModelProto model_;
  std::set<std::string> defined_;
  std::vector<rml_memory_file> files_;
  std::deque<std::string> file_names_;
  std::deque<Ort::Value> kept_;
};

}  // namespace

std::vector<Ort::ConstValueInfo> InputsOf(Ort::ConstNode node) {
  std::vector<Ort::ConstValueInfo> inputs = node.GetInputs();
  for (const Ort::ConstValueInfo& captured : node.GetImplicitInputs()) inputs.push_back(captured);
  return Present(std::move(inputs));
}

std::vector<Ort::ConstValueInfo> OutputsOf(Ort::ConstNode node) {
  return Present(node.GetOutputs());
}

Loaded LoadFused(Ort::ConstGraph graph, std::span<const Ort::ConstValueInfo> outputs) {
  ModelWriter writer(graph, /*takes_weights=*/true);
  for (const Ort::ConstNode& node : graph.GetNodes()) writer.Add(node);
  return writer.Load(outputs);
}

Loaded CheckNode(Ort::ConstGraph graph, Ort::ConstNode node) {
  ModelWriter writer(graph, /*takes_weights=*/false);
  writer.Add(node);
  return writer.Load(OutputsOf(node));
}

}  // namespace radeonml::ort
