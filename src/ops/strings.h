// Strings are worked on by the host. What comes of that work goes back as tensors.
#pragma once

#include "ops/node.h"

namespace radeonml::ops {

/// The row-major `elements` that the host has made from `source`, in `shape`, whose sizes may be
/// symbolic. Unless `source` is constant they count as data, so other strings compile nothing.
Tensor FromHost(const Tensor& source, const HostTensor& elements, const Shape& shape);

/// `function` of each string, as a tensor of a computable type.
Tensor Evaluated(const Node& node, const Tensor& x, DType dtype,
                 const std::function<Scalar(const std::string&)>& function);

/// Cast, between strings and a computable type.
Tensor Printed(const Node& node, const Tensor& numbers);
Tensor Parsed(const Node& node, const Tensor& strings, DType to);

}  // namespace radeonml::ops
