#include "api/convert.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <utility>

#include "api/guard.h"

namespace radeonml::api {
namespace {

using session::Access;

constexpr auto kAccessModes = std::to_array<std::pair<rml_access_mode, Access>>({
    {RML_ACCESS_MODE_UNSPECIFIED, Access::kReadWrite},
    {RML_ACCESS_MODE_READ_ONLY, Access::kRead},
    {RML_ACCESS_MODE_READ_WRITE, Access::kReadWrite},
    {RML_ACCESS_MODE_WRITE_ONLY, Access::kWrite},
    {RML_ACCESS_MODE_DEVICE_ONLY, Access::kNone},
});

constexpr auto kSchedules = std::to_array<std::pair<rml_schedule, codegen::Schedule>>({
    {RML_SCHEDULE_AUTO, codegen::Schedule::kAuto},
    {RML_SCHEDULE_MATRIX, codegen::Schedule::kMatrix},
    {RML_SCHEDULE_TILED, codegen::Schedule::kTiled},
    {RML_SCHEDULE_LANES, codegen::Schedule::kLanes},
});

constexpr auto kValueKinds = std::to_array<std::pair<rml_value_kind, graph::Type::Kind>>({
    {RML_VALUE_TENSOR, graph::Type::Kind::kTensor},
    {RML_VALUE_SPARSE_TENSOR, graph::Type::Kind::kSparseTensor},
    {RML_VALUE_SEQUENCE, graph::Type::Kind::kSequence},
    {RML_VALUE_OPTIONAL, graph::Type::Kind::kOptional},
    {RML_VALUE_MAP, graph::Type::Kind::kMap},
});

std::optional<rml_tensor_info> Express(const session::Port& port) {
  const std::optional<rml_dtype> dtype = ToTheirs(frontend::amd::kDTypes, port.type.dtype);
  if (!dtype || port.type.kind != graph::Type::Kind::kTensor) return std::nullopt;
  rml_tensor_info info{.dtype = *dtype};
  if (!port.type.shape) return info;
  if (!port.axes) return std::nullopt;
  info.layout = *ToTheirs(frontend::amd::kLayouts, *port.axes);
  for (uint32_t* size = info.shape; const graph::Dim& dim : *port.type.shape) {
    if (dim.size && (*dim.size == 0 || *dim.size > UINT32_MAX)) return std::nullopt;
    *size++ = dim.size.value_or(RML_DIM_UNSPECIFIED);
  }
  return info;
}

}  // namespace

session::ContextOptions ToContextOptions(uint64_t flags) {
  RequireKnownFlags(
      flags,
      RML_CONTEXT_FLOAT16_OPERANDS | RML_CONTEXT_FLOAT32_OPERANDS | RML_CONTEXT_TF32_OPERANDS,
      "context");
  switch (flags) {
    case 0: return {};
    case RML_CONTEXT_FLOAT16_OPERANDS: return {.precision = codegen::Precision::kFloat16};
    case RML_CONTEXT_FLOAT32_OPERANDS: return {.precision = codegen::Precision::kFloat32};
    case RML_CONTEXT_TF32_OPERANDS: return {.precision = codegen::Precision::kTensorFloat32};
    default:
      Refuse("the context flags ask for more than one of float16, float32 and TF32 operands");
  }
}

session::ContextOptions ToContextOptions(const rml_context_options& options) {
  RequireKnownFlags(options.debug_flags, RML_DEBUG_GUARD_BYTES | RML_DEBUG_KERNEL_STATISTICS,
                    "debug");
  session::ContextOptions ours = ToContextOptions(options.flags);
  ours.schedule = ToOurs(kSchedules, options.schedule, "options->schedule");
  ours.has_guards = (options.debug_flags & RML_DEBUG_GUARD_BYTES) != 0;
  ours.memory_bytes = options.max_memory_bytes;
  return ours;
}

session::PortName ToPortName(const char* name) {
  // No ONNX value has the empty name, and AMD's C++ wrapper uses it for "the only one".
  return name != nullptr && *name != '\0' ? session::PortName(name) : std::nullopt;
}

Access ToAccess(const rml_access_mode& mode) { return ToOurs(kAccessModes, mode, "mode"); }

DType ToDType(const rml_element_type& type) {
  const std::optional<DType> dtype = DTypeFromOnnx(NumberOf(type));
  if (!dtype) Refuse("info->element_type is {}, which is not a valid choice", NumberOf(type));
  return *dtype;
}

session::PartialDims ToPartialDims(std::span<const int64_t> dims) {
  session::PartialDims sizes(dims.size());
  for (size_t axis = 0; axis < dims.size(); ++axis) {
    if (dims[axis] < RML_UNKNOWN) Refuse("dims[{}] is {}, which is negative", axis, dims[axis]);
    if (dims[axis] != RML_UNKNOWN) sizes[axis] = dims[axis];
  }
  return sizes;
}

Dims AllSizes(const session::PartialDims& sizes) {
  Dims dims;
  for (const std::optional<int64_t> size : sizes) {
    if (!size) Refuse("a tensor needs every size, but that of axis {} is not set", dims.size());
    dims.push_back(*size);
  }
  return dims;
}

rml_strings ToStrings(std::span<const char* const> names) { return {names.size(), names.data()}; }

rml_tensor_info ToTensorInfo(const session::Port& port, std::string_view role,
                             std::string_view extended_call) {
  if (const std::optional<rml_tensor_info> info = Express(port)) return *info;
  Fail(Status::kUnsupportedData, "{}{} is {}, which rml_tensor_info cannot express; use {}", role,
       port.name.empty() ? "" : fmt::format(" {:?}", port.name), Describe(port.type),
       extended_call);
}

graph::Type ToType(const rml_value_info* info, int depth) {
  using Kind = graph::Type::Kind;
  if (info == nullptr) return {.kind = Kind::kTensor};
  if (depth > kMostLevels) Refuse("types nest {} deep at most", kMostLevels);
  const rml_value_info given = Read(info, "type");
  graph::Type type{ToOurs(kValueKinds, given.kind, "type->kind")};
  if (NumberOf(given.element_type) != RML_ELEMENT_UNKNOWN) type.dtype = ToDType(given.element_type);
  if (type.kind != Kind::kTensor && type.kind != Kind::kSparseTensor) {
    type.element = std::make_shared<graph::Type>(ToType(given.element, depth + 1));
    if (type.kind == Kind::kMap && type.element->element) {
      Fail(Status::kUnsupportedData, "the values of {} are not tensors", Describe(type));
    }
  } else if (given.rank >= 0) {
    auto& shape = type.shape.emplace();
    for (const auto size : ToPartialDims(Array(given.dims, given.rank, "type->dims"))) {
      const char* name = given.dim_names != nullptr ? given.dim_names[shape.size()] : "";
      shape.push_back({size, NotNull(name, "one of type->dim_names")});
    }
  }
  return type;
}

rml_value_info ValueInfoStorage::Describe(const graph::Type& type) {
  std::vector<int64_t> dims;
  std::vector<std::string> names;
  for (const graph::Dim& dim : type.shape.value_or(std::vector<graph::Dim>{})) {
    dims.push_back(dim.size.value_or(RML_UNKNOWN));
    names.push_back(dim.name);
  }
  if (dims != dims_ || names != names_) {
    name_pointers_.resize(names.size());
    dims_ = std::move(dims);
    names_ = std::move(names);
    std::ranges::transform(names_, name_pointers_.begin(), [](auto& name) { return name.c_str(); });
  }
  if (type.element) {
    if (!element_) element_ = std::make_unique<ValueInfoStorage>();
    element_info_ = element_->Describe(*type.element);
  }
  return {.struct_size = sizeof(rml_value_info),
          .kind = ToTheirs(kValueKinds, type.kind).value_or(RML_VALUE_TENSOR),
          .element_type = static_cast<rml_element_type>(type.dtype),
          .rank = type.shape ? std::ssize(dims_) : RML_UNKNOWN,
          .dims = dims_.data(),
          .dim_names = name_pointers_.data(),
          .element = type.element ? &element_info_ : nullptr};
}

}  // namespace radeonml::api
