// The attributes and the input of an operator of ai.onnx.ml, as tensors.
#pragma once

#include <initializer_list>
#include <optional>
#include <string_view>

#include "ops/node.h"

namespace radeonml::ops::ml {

/// The first of these attributes that holds anything, as a vector in its carrier. It may be a list,
/// a tensor or one value.
std::optional<HostTensor> FindList(const Node& node, std::initializer_list<std::string_view> names);
/// The same, which must be there.
HostTensor List(const Node& node, std::initializer_list<std::string_view> names);
Tensor ClassLabels(const Node& node);

/// A list with an entry for each of `columns`, or one for all: either way, load it at the column.
/// If it is absent, its one entry is `fallback`.
Tensor PerColumn(const Node& node, std::initializer_list<std::string_view> names,
                 const Size& columns, float fallback);

/// A list as a matrix, with as many columns as `x` has features.
Tensor PerFeature(const Node& node, std::string_view name, const Tensor& x, int64_t rows);

/// Input 0 as a matrix of `dtype`, with a row for each sample. A vector is one sample.
Tensor Samples(const Node& node, DType dtype = DType::kFloat32);

/// 0, 1, 2 and so on.
HostTensor Counting(DType dtype, int64_t count);

}  // namespace radeonml::ops::ml
