#include "frontend/onnx/proto/type_proto.h"

#include "graph/load_error.h"

namespace radeonml::frontend {
namespace {

using Kind = Type::Kind;

DType ReadDType(int32_t number) {
  if (number == onnx::TensorProto::UNDEFINED) return DType::kUndefined;
  const std::optional<DType> dtype = DTypeFromOnnx(number);
  if (!dtype) Reject(codes::kBadType, "{} is not an element type", number);
  return *dtype;
}

template <typename Proto>
Type ReadTensorType(Kind kind, const Proto& proto) {
  Type type{.kind = kind, .dtype = ReadDType(proto.elem_type())};
  if (!proto.has_shape()) return type;
  CheckRankLimit(proto.shape().dim_size());
  type.shape.emplace();
  for (const auto& dim : proto.shape().dim()) {
    const bool fixed = dim.has_dim_value() && dim.dim_value() >= 0;
    type.shape->push_back(fixed ? Dim{.size = dim.dim_value()} : Dim{.name = dim.dim_param()});
  }
  return type;
}

Type Holding(Kind kind, const onnx::TypeProto& element, DType key = DType::kUndefined) {
  return {.kind = kind, .dtype = key, .element = std::make_shared<Type>(ReadType(element))};
}

DType ReadKeyType(int32_t number) {
  const DType dtype = ReadDType(number);
  if (dtype == DType::kString || (IsInteger(dtype) && IsComputable(dtype))) return dtype;
  Reject(codes::kBadType, "the keys of a map cannot be {}", dtype);
}

template <typename Proto>
void WriteTensorType(const Type& type, Proto& proto) {
  proto.set_elem_type(static_cast<int32_t>(type.dtype));
  if (!type.shape) return;
  onnx::TensorShapeProto& shape = *proto.mutable_shape();
  for (const Dim& dim : *type.shape) {
    auto& written = *shape.add_dim();
    if (dim.size) written.set_dim_value(*dim.size);
    if (!dim.name.empty()) written.set_dim_param(dim.name);
  }
}

}  // namespace

Type ReadType(const onnx::TypeProto& proto) {
  switch (proto.value_case()) {
    case onnx::TypeProto::kTensorType: return ReadTensorType(Kind::kTensor, proto.tensor_type());
    case onnx::TypeProto::kSparseTensorType:
      return ReadTensorType(Kind::kSparseTensor, proto.sparse_tensor_type());
    case onnx::TypeProto::kSequenceType:
      return Holding(Kind::kSequence, proto.sequence_type().elem_type());
    case onnx::TypeProto::kOptionalType:
      return Holding(Kind::kOptional, proto.optional_type().elem_type());
    case onnx::TypeProto::kMapType:
      return Holding(Kind::kMap, proto.map_type().value_type(),
                     ReadKeyType(proto.map_type().key_type()));
    default: return {};
  }
}

onnx::TypeProto* ToProto(const Type& type, google::protobuf::Arena& arena) {
  auto* proto = google::protobuf::Arena::CreateMessage<onnx::TypeProto>(&arena);
  const auto element = [&] { return ToProto(*type.element, arena); };
  switch (type.kind) {
    case Kind::kTensor: WriteTensorType(type, *proto->mutable_tensor_type()); break;
    case Kind::kSparseTensor: WriteTensorType(type, *proto->mutable_sparse_tensor_type()); break;
    case Kind::kSequence: proto->mutable_sequence_type()->set_allocated_elem_type(element()); break;
    case Kind::kOptional: proto->mutable_optional_type()->set_allocated_elem_type(element()); break;
    case Kind::kMap:
      proto->mutable_map_type()->set_key_type(static_cast<int32_t>(type.dtype));
      proto->mutable_map_type()->set_allocated_value_type(element());
      break;
    case Kind::kUnknown: break;
  }
  return proto;
}

}  // namespace radeonml::frontend
