#pragma once

#include "base/host_tensor.h"

namespace radeonml::cli {

/// The values of a float8, float4, 4-bit or 2-bit tensor, as float64 or int8.
HostTensor FromNarrow(const HostTensor& tensor);

}  // namespace radeonml::cli
