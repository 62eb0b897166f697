#include "api/handles.h"

using namespace radeonml;
using namespace radeonml::api;

namespace {

rml_value_info InfoOf(const _rml_tensor& handle) {
  const runtime::DeviceValue& value = handle.tensor.value();
  switch (handle.tensor.kind()) {
    case Nesting::kNone: return {.kind = RML_VALUE_OPTIONAL, .rank = RML_UNKNOWN};
    case Nesting::kSequence: return {.kind = RML_VALUE_SEQUENCE, .rank = RML_UNKNOWN};
    case Nesting::kMap:
      return {.kind = RML_VALUE_MAP,
              .element_type = static_cast<rml_element_type>(value.keys().dtype),
              .rank = RML_UNKNOWN};
    default:
      return {.kind = RML_VALUE_TENSOR,
              .element_type = static_cast<rml_element_type>(value.tensor().dtype),
              .rank = std::ssize(value.tensor().dims),
              .dims = value.tensor().dims.data(),
              .dim_names = handle.dim_names.data()};
  }
}

/// The type and shape that `info` describes, with no buffer yet.
runtime::DeviceTensor Described(const rml_value_info* info) {
  const rml_value_info given = Read(info, "info");
  if (NumberOf(given.kind) != RML_VALUE_TENSOR) {
    Refuse("info->kind is {}; use rmlCreateSequence, rmlCreateEmptyOptional or rmlCreateMap",
           NumberOf(given.kind));
  }
  const DType dtype = ToDType(given.element_type);
  if (dtype == DType::kString) Refuse("for a tensor of strings, use rmlCreateStringTensor");
  if (given.rank < 0) Refuse("a tensor needs a rank, but info->rank is {}", given.rank);
  return {dtype, AllSizes(ToPartialDims(Array(given.dims, given.rank, "info->dims")))};
}

}  // namespace

rml_tensor api::PlaceTensor(rml_context context, const rml_value_info* info,
                            const rml_access_mode& mode,
                            const std::function<std::shared_ptr<device::Buffer>(size_t)>& place) {
  NotNull(context, "context");
  runtime::DeviceTensor tensor = Described(info);
  const session::Access access = ToAccess(mode);
  tensor.buffer = place(ByteSize(tensor.dtype, tensor.dims));
  return new _rml_tensor{{context->context, tensor, std::nullopt, access}};
}

std::shared_ptr<device::Buffer> api::BufferOf(const session::Tensor& tensor,
                                              const session::Context& context,
                                              std::string_view name) {
  if (&tensor.context() != &context) Refuse("{} belongs to another context", name);
  if (!tensor.value().is_tensor() || !tensor.value().tensor().buffer)
    Refuse("{} holds no numbers", name);
  tensor.context().pending().AwaitThreads(tensor.value().tensor().buffer.get());
  return tensor.value().tensor().buffer;
}

session::Tensor api::MakeTensor(const _rml_context& context, const rml_tensor_info* info,
                                const rml_access_mode& mode) {
  const TensorInfo ours = FromC(*NotNull(info, "info"));
  if (ours.dtype == DType::kUndefined) Refuse("info->dtype is RML_DTYPE_UNSPECIFIED");
  return {context.context, ours.dtype, AllSizes(ours.dims), ToAccess(mode), ours.axes};
}

rml_status rmlCreateTensor(rml_context context, const rml_tensor_info* info, rml_access_mode mode,
                           rml_tensor* tensor) {
  return Produce(__func__, tensor, "tensor", [&] {
    return new _rml_tensor{MakeTensor(*NotNull(context, "context"), info, mode)};
  });
}

rml_status rmlCreateTensorEx(rml_context context, const rml_value_info* info, rml_access_mode mode,
                             rml_tensor* tensor) {
  return Produce(__func__, tensor, "tensor", [&] {
    NotNull(context, "context");
    const runtime::DeviceTensor given = Described(info);
    return new _rml_tensor{
        {context->context, given.dtype, given.dims, ToAccess(mode), std::nullopt}};
  });
}

rml_status rmlGetTensorInfo(rml_tensor tensor, rml_tensor_info* info) {
  return Guard(__func__, [&] {
    const session::Tensor& ours = NotNull(tensor, "tensor")->tensor;
    if (!ours.value().is_tensor()) {
      Fail(Status::kUnsupportedData,
           "the value is {}, which rml_tensor_info cannot express; use rmlGetTensorInfoEx",
           ours.kind());
    }
    const Dims& dims = ours.value().tensor().dims;
    const session::Port port{
        .type = session::WithDims({graph::Type::Kind::kTensor, ours.value().tensor().dtype},
                                  {dims.begin(), dims.end()}),
        .axes = ours.axes() ? ours.axes() : PlainAxisNames(dims.size())};
    *NotNull(info, "info") = ToTensorInfo(port, "the tensor", "rmlGetTensorInfoEx");
  });
}

rml_status rmlGetTensorInfoEx(rml_tensor tensor, rml_value_info* info) {
  return Guard(__func__, [&] { Write(InfoOf(*NotNull(tensor, "tensor")), info, "info"); });
}

rml_status rmlMapTensor(rml_tensor tensor, void** data, size_t* size) {
  return Guard(__func__, [&] {
    void*& result = NewHandle(data, "data");
    const std::span<std::byte> view = NotNull(tensor, "tensor")->tensor.Map();
    result = view.data();
    if (size != nullptr) *size = view.size();
  });
}

rml_status rmlUnmapTensor(rml_tensor tensor, void* /*data*/) {
  return Guard(__func__, [&] { NotNull(tensor, "tensor")->tensor.Unmap(); });
}

rml_status rmlWriteTensor(rml_tensor tensor, const void* data, size_t size) {
  return Guard(__func__, [&] {
    NotNull(tensor, "tensor")
        ->tensor.Write(Array(static_cast<const std::byte*>(data), size, "data"));
  });
}

rml_status rmlReadTensor(rml_tensor tensor, void* data, size_t size) {
  return Guard(__func__, [&] {
    NotNull(tensor, "tensor")->tensor.Read(Array(static_cast<std::byte*>(data), size, "data"));
  });
}

void rmlReleaseTensor(rml_tensor tensor) { Release(tensor); }
