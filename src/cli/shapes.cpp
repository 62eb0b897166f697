#include "cli/shapes.h"

#include <charconv>
#include <cstdio>
#include <map>

#include "base/error.h"
#include "cli/session.h"

namespace radeonml::cli {
namespace {

constexpr int64_t kAssumedBatch = 1;
constexpr int64_t kAssumedSize = 64;

using NamedSizes = std::map<std::string, int64_t>;

rml_value_info InfoOf(const Session& session, const std::string& name) {
  return Get<rml_value_info>(rmlGetModelInputInfoEx, session.model(), name.c_str());
}

void SetShape(const Session& session, const std::string& name, const Dims& dims) {
  Check(rmlSetModelInputShape(session.model(), name.c_str(), dims.size(), dims.data()));
}

ShapedInput Complete(const Session& session, const std::string& name, NamedSizes& sizes) {
  const rml_value_info info = InfoOf(session, name);
  if (info.rank == RML_UNKNOWN) {
    Fail(Status::kModelNotReady, R"(input "{}" has no declared rank; give it a --shape)", name);
  }
  ShapedInput input{name, static_cast<DType>(info.element_type),
                    Dims(info.dims, info.dims + info.rank)};
  bool assumed = false;
  for (int64_t axis = 0; axis < info.rank; ++axis) {
    if (input.dims[axis] != RML_UNKNOWN) continue;
    const std::string dim_name = info.dim_names[axis];
    const bool known = sizes.contains(dim_name);
    input.dims[axis] = known ? sizes[dim_name] : axis == 0 ? kAssumedBatch : kAssumedSize;
    if (!dim_name.empty()) sizes[dim_name] = input.dims[axis];
    assumed |= !known;
  }
  if (assumed) {
    fmt::println(stderr, R"(rml: taking input "{}" as {}; --shape sets another size)", name,
                 Describe(input.dtype, input.dims));
  }
  SetShape(session, name, input.dims);
  return input;
}

}  // namespace

std::optional<NamedShape> ParseShape(std::string_view text) {
  NamedShape shape;
  if (const size_t equals = text.rfind('='); equals != std::string_view::npos) {
    shape.name = text.substr(0, equals);
    text.remove_prefix(equals + 1);
  }
  while (!text.empty()) {
    if (!shape.dims.empty()) {
      if (!text.starts_with('x')) return std::nullopt;
      text.remove_prefix(1);
    }
    const auto [end, error] =
        std::from_chars(text.data(), text.data() + text.size(), shape.dims.emplace_back());
    if (error != std::errc{} || shape.dims.back() < 0) return std::nullopt;
    text.remove_prefix(end - text.data());
  }
  return shape;
}

std::vector<ShapedInput> SetShapes(const Session& session, std::span<const NamedShape> shapes) {
  NamedSizes sizes;
  for (const NamedShape& shape : shapes) {
    SetShape(session, shape.name, shape.dims);
    const rml_value_info info = InfoOf(session, shape.name);
    for (int64_t axis = 0; axis < info.rank; ++axis) {
      if (*info.dim_names[axis] != '\0') sizes[info.dim_names[axis]] = info.dims[axis];
    }
  }
  std::vector<ShapedInput> inputs;
  for (const std::string& name : session.input_names()) {
    inputs.push_back(Complete(session, name, sizes));
  }
  return inputs;
}

}  // namespace radeonml::cli
