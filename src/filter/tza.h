// Open Image Denoise's file of weights.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "base/host_tensor.h"

namespace radeonml::filter {

using Weights = std::map<std::string, HostTensor, std::less<>>;

/// Whether a file that starts so is one.
bool IsTza(std::string_view head);
/// Throws `kBadModel`. The tensors share the bytes.
Weights ReadTza(std::string bytes);

}  // namespace radeonml::filter
