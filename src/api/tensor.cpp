#include "api/handles.h"

using namespace radeonml;
using namespace radeonml::api;

namespace {

Dims AllSizes(const runtime::PartialDims& sizes) {
  Dims dims;
  for (const std::optional<int64_t> size : sizes) {
    if (!size) Refuse("a tensor needs every size, but that of axis {} is not set", dims.size());
    dims.push_back(*size);
  }
  return dims;
}

}  // namespace

rml_status rmlCreateTensor(rml_context context, const rml_tensor_info* info, rml_access_mode mode,
                           rml_tensor* tensor) {
  return Guard(__func__, [&] {
    rml_tensor& result = NewHandle(tensor, "tensor");
    NotNull(context, "context");
    const TensorInfo ours = FromC(*NotNull(info, "info"));
    if (ours.dtype == DType::kUndefined) Refuse("info->dtype is RML_DTYPE_UNSPECIFIED");
    result = new _rml_tensor{
        {context->context, ours.dtype, AllSizes(ours.dims), ToAccess(mode), ours.axes}};
  });
}

rml_status rmlCreateTensorEx(rml_context context, const rml_value_info* info, rml_access_mode mode,
                             rml_tensor* tensor) {
  return Guard(__func__, [&] {
    rml_tensor& result = NewHandle(tensor, "tensor");
    NotNull(context, "context");
    const rml_value_info given = Read(info, "info");
    if (NumberOf(given.kind) != RML_VALUE_TENSOR) {
      Fail(Status::kNotImplemented, "values of kind {} are not implemented", NumberOf(given.kind));
    }
    if (given.rank < 0) Refuse("a tensor needs a rank, but info->rank is {}", given.rank);
    const Dims dims = AllSizes(ToPartialDims(Array(given.dims, given.rank, "info->dims")));
    result = new _rml_tensor{
        {context->context, ToDType(given.element_type), dims, ToAccess(mode), std::nullopt}};
  });
}

rml_status rmlGetTensorInfo(rml_tensor tensor, rml_tensor_info* info) {
  return Guard(__func__, [&] {
    const runtime::Tensor& ours = NotNull(tensor, "tensor")->tensor;
    const Dims& dims = ours.data().dims;
    const runtime::Port port{
        .type = runtime::WithDims({import::Type::Kind::kTensor, ours.data().dtype},
                                  {dims.begin(), dims.end()}),
        .axes = ours.axes() ? ours.axes() : runtime::PlainAxisNames(dims.size())};
    *NotNull(info, "info") = ToTensorInfo(port, "the tensor", "rmlGetTensorInfoEx");
  });
}

rml_status rmlGetTensorInfoEx(rml_tensor tensor, rml_value_info* info) {
  return Guard(__func__, [&] {
    const runtime::DeviceTensor& data = NotNull(tensor, "tensor")->tensor.data();
    Write(rml_value_info{.kind = RML_VALUE_TENSOR,
                         .element_type = static_cast<rml_element_type>(data.dtype),
                         .rank = std::ssize(data.dims),
                         .dims = data.dims.data(),
                         .dim_names = tensor->dim_names.data()},
          info, "info");
  });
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

void rmlReleaseTensor(rml_tensor tensor) { delete tensor; }
