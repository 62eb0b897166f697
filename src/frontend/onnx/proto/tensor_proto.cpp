#include "frontend/onnx/proto/tensor_proto.h"

#include <algorithm>
#include <charconv>
#include <cstring>

#include "frontend/graph_names.h"
#include "graph/load_error.h"
#include "graph/text.h"

namespace radeonml::frontend {
namespace {

/// A tensor's type and shape, whose sizes are known not to overflow.
struct Layout {
  DType dtype;
  Dims dims;
  size_t count = 0;
  size_t bytes = 0;

  void Require(size_t needed, size_t stored, std::string_view unit) const {
    if (needed == stored) return;
    Reject(codes::kBadTensor, "{} needs {}, but has {}", Describe(dtype, dims),
           Counted(needed, unit), stored);
  }
};

Layout ReadLayout(int32_t data_type, const google::protobuf::RepeatedField<int64_t>& dims) {
  const std::optional<DType> dtype = DTypeFromOnnx(data_type);
  if (!dtype) Reject(codes::kBadTensor, "{} is not an element type", data_type);
  Layout layout{*dtype, Dims(dims.begin(), dims.end())};
  CheckRankLimit(dims.size());
  try {
    layout.count = ElementCount(layout.dims);
    layout.bytes = ByteSize(layout.dtype, layout.dims);
  } catch (const Error& error) {
    throw LoadError(codes::kBadTensor, error.what());
  }
  return layout;
}

uint64_t ParseByteCount(const onnx::StringStringEntryProto& entry) {
  const std::string& text = entry.value();
  uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) {
    Reject(codes::kExternalData, "the external {} {} is not a number of bytes", entry.key(),
           Quote(text));
  }
  return number;
}

HostTensor ReadExternal(const onnx::TensorProto& proto, const Layout& layout,
                        const Source& source) {
  std::string location;
  uint64_t offset = 0;
  for (const onnx::StringStringEntryProto& entry : proto.external_data()) {
    if (entry.key() == "location") location = entry.value();
    if (entry.key() == "offset") offset = ParseByteCount(entry);
    if (entry.key() == "length") layout.Require(layout.bytes, ParseByteCount(entry), "byte");
  }
  if (location.empty()) Reject(codes::kExternalData, "its data is external, but names no file");
  return source.external->Find(location, offset, layout.dtype, layout.dims);
}

/// Each entry of `field` holds `width` bytes of the tensor in its low end.
template <typename Entry>
HostTensor ReadField(const google::protobuf::RepeatedField<Entry>& field, size_t width,
                     const Layout& layout, const Source& source) {
  layout.Require(layout.bytes / width, field.size(), "stored value");
  const std::span<const Entry> entries(field.data(), field.size());
  if (width == sizeof(Entry)) {
    return {layout.dtype, layout.dims, std::as_bytes(entries), source.owner};
  }
  std::vector<std::byte> bytes(layout.bytes);
  for (size_t i = 0; i < entries.size(); ++i) std::memcpy(&bytes[i * width], &entries[i], width);
  return {layout.dtype, layout.dims, std::move(bytes)};
}

/// Each entry holds one element.
HostTensor ReadCodes(const google::protobuf::RepeatedField<int32_t>& field, const Layout& layout) {
  layout.Require(layout.count, field.size(), "stored value");
  std::vector<std::byte> bytes(layout.bytes);
  for (int64_t i = 0; const int32_t code : field) StoreCode(layout.dtype, bytes.data(), i++, code);
  return {layout.dtype, layout.dims, std::move(bytes)};
}

HostTensor ReadTyped(const onnx::TensorProto& proto, const Layout& layout, const Source& source) {
  // Elements of two or four bits are packed into bytes, and each byte takes an entry.
  const size_t width = std::max(BitWidth(layout.dtype) / 8, 1);
  switch (layout.dtype) {
    case DType::kFloat32:
    case DType::kComplex64: return ReadField(proto.float_data(), sizeof(float), layout, source);
    case DType::kFloat64:
    case DType::kComplex128: return ReadField(proto.double_data(), sizeof(double), layout, source);
    case DType::kInt64: return ReadField(proto.int64_data(), width, layout, source);
    case DType::kUInt32:
    case DType::kUInt64: return ReadField(proto.uint64_data(), width, layout, source);
    case DType::kFloat6E2M3:
    case DType::kFloat6E3M2: return ReadCodes(proto.int32_data(), layout);
    default: return ReadField(proto.int32_data(), width, layout, source);
  }
}

/// The row-major position of each of the `count` stored values of a sparse tensor.
std::vector<int64_t> SparsePositions(const HostTensor& indices, int64_t count,
                                     const Layout& dense) {
  const bool linear = indices.dims() == Dims{count};
  const Dims bounds = linear ? Dims{static_cast<int64_t>(dense.count)} : dense.dims;
  if (indices.dtype() != DType::kInt64 ||
      (!linear && indices.dims() != Dims{count, std::ssize(bounds)})) {
    Reject(codes::kBadTensor, "the sparse indices are {}, not int64[{}] or int64[{}, {}]",
           Describe(indices.dtype(), indices.dims()), count, count, dense.dims.size());
  }
  std::vector<int64_t> positions(count);
  for (int64_t next = 0; int64_t& position : positions) {
    for (const int64_t bound : bounds) {
      const int64_t index = indices.At(next++).AsInt();
      if (index < 0 || index >= bound || dense.count == 0) {
        Reject(codes::kBadTensor, "sparse index {} is outside {}", index,
               Describe(dense.dtype, dense.dims));
      }
      position = position * bound + index;
    }
  }
  return positions;
}

HostTensor Scatter(const HostTensor& values, std::span<const int64_t> positions,
                   const Layout& dense) {
  if (dense.dtype == DType::kString) {
    std::vector<std::string> strings(dense.count);
    for (size_t i = 0; i < positions.size(); ++i) strings[positions[i]] = values.strings()[i];
    return {dense.dims, std::move(strings)};
  }
  std::vector<std::byte> bytes(dense.bytes);
  const size_t bits = BitWidth(dense.dtype);
  for (size_t i = 0; i < positions.size(); ++i) {
    if (bits >= 8) {
      std::memcpy(&bytes[positions[i] * bits / 8], &values.bytes()[i * bits / 8], bits / 8);
    } else {
      StoreCode(dense.dtype, bytes.data(), positions[i],
                LoadCode(dense.dtype, values.bytes().data(), i));
    }
  }
  return {dense.dtype, dense.dims, std::move(bytes)};
}

}  // namespace

HostTensor ReadTensor(const onnx::TensorProto& proto, const Source& source) {
  const Layout layout = ReadLayout(proto.data_type(), proto.dims());
  if (layout.dtype == DType::kString) {
    layout.Require(layout.count, proto.string_data_size(), "string");
    return {layout.dims, {proto.string_data().begin(), proto.string_data().end()}};
  }
  if (proto.data_location() == onnx::TensorProto::EXTERNAL) {
    return ReadExternal(proto, layout, source);
  }
  if (proto.raw_data().empty()) return ReadTyped(proto, layout, source);
  layout.Require(layout.bytes, proto.raw_data().size(), "byte");
  return {layout.dtype, layout.dims, std::as_bytes(std::span(proto.raw_data())), source.owner};
}

HostTensor ReadSparseTensor(const onnx::SparseTensorProto& proto, const Source& source) {
  const HostTensor values = ReadTensor(proto.values(), source);
  const Layout dense = ReadLayout(proto.values().data_type(), proto.dims());
  const size_t bytes = dense.dtype == DType::kString
                           ? std::min(dense.count, kMaxSparseBytes) * sizeof(std::string)
                           : dense.bytes;
  if (bytes > kMaxSparseBytes - *source.sparse_bytes) {
    Reject(codes::kLimit,
           "a sparse {}, once it is dense, passes the limit of {} bytes for all sparse tensors",
           Describe(dense.dtype, dense.dims), kMaxSparseBytes);
  }
  *source.sparse_bytes += bytes;
  if (values.count() == 0) return Scatter(values, {}, dense);
  const HostTensor indices = ReadTensor(proto.indices(), source);
  return Scatter(values, SparsePositions(indices, values.count(), dense), dense);
}

onnx::TensorProto ToProto(const HostTensor& tensor) {
  onnx::TensorProto proto;
  proto.set_data_type(static_cast<int32_t>(tensor.dtype()));
  proto.mutable_dims()->Assign(tensor.dims().begin(), tensor.dims().end());
  for (const std::string& text : tensor.strings()) proto.add_string_data(text);
  if (!tensor.bytes().empty()) proto.set_raw_data(tensor.bytes().data(), tensor.bytes().size());
  return proto;
}

}  // namespace radeonml::frontend
