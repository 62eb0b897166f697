#include "ops/ml/lists.h"

#include <cstddef>
#include <numeric>
#include <span>
#include <string>
#include <vector>

#include "ops/common.h"

namespace radeonml::ops::ml {
namespace {

/// Of a list, or of one value. Empty if the attribute is of another type.
template <typename T>
std::span<const T> Entries(const Node& node, std::string_view name) {
  if (node.Holds<T>(name)) return {&node.Get<T>(name), 1};
  if (node.Holds<std::vector<T>>(name)) return node.Get<std::vector<T>>(name);
  return {};
}

template <typename T>
HostTensor Vector(DType dtype, std::span<const T> entries) {
  const std::span<const std::byte> bytes = std::as_bytes(entries);
  return {dtype, {std::ssize(entries)}, std::vector(bytes.begin(), bytes.end())};
}

HostTensor AsVector(const Node& node, std::string_view name) {
  if (node.Holds<HostTensor>(name)) {
    const auto& tensor = node.Get<HostTensor>(name);
    return tensor.Reshaped({tensor.count()});
  }
  if (const auto strings = Entries<std::string>(node, name); !strings.empty()) {
    return {{std::ssize(strings)}, {strings.begin(), strings.end()}};
  }
  const auto floats = Entries<float>(node, name);
  return floats.empty() ? Vector(DType::kInt64, Entries<int64_t>(node, name))
                        : Vector(DType::kFloat32, floats);
}

}  // namespace

std::optional<HostTensor> FindList(const Node& node,
                                   std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) {
    const HostTensor list = AsVector(node, name);
    if (list.count() == 0) continue;
    return list.dtype() == DType::kString ? node.strings().Numbered(list) : list;
  }
  return std::nullopt;
}

HostTensor List(const Node& node, std::initializer_list<std::string_view> names) {
  const std::optional<HostTensor> list = FindList(node, names);
  if (!list) node.Refuse("the attribute \"{}\" is missing", *names.begin());
  return *list;
}

Tensor ClassLabels(const Node& node) {
  const auto labels =
      FindList(node, {"classlabels_strings", "classlabels_ints", "classlabels_int64s"});
  return Constant(labels.value_or(Counting(DType::kInt64, 0)));
}

Tensor PerColumn(const Node& node, std::initializer_list<std::string_view> names,
                 const Size& columns, float fallback) {
  const HostTensor list =
      FindList(node, names).value_or(Vector<float>(DType::kFloat32, {&fallback, 1}));
  node.Require(list.count() == 1 || list.count() == columns, "\"{}\" has {} values for {} columns",
               *names.begin(), list.count(), columns);
  return Constant(list);
}

Tensor PerFeature(const Node& node, std::string_view name, const Tensor& x, int64_t rows) {
  const HostTensor list = List(node, {name});
  node.Require(rows * x.Dim(1) == list.count(), "\"{}\" has {} values for {} rows of {} features",
               name, list.count(), rows, x.Dim(1));
  return Constant(list.Reshaped({rows, x.Dim(1).value()}));
}

Tensor Samples(const Node& node, DType dtype) {
  const Tensor& x = node.Input(0);
  node.Require(x.Rank() == 1 || x.Rank() == 2, "the input must be a vector or a matrix");
  return Narrowed(x.Rank() == 1 ? Reshaped(x, {1, x.Dim(0)}) : x, dtype);
}

HostTensor Counting(DType dtype, int64_t count) {
  Dims numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return HostTensor::FromInts(dtype, {count}, numbers);
}

}  // namespace radeonml::ops::ml
