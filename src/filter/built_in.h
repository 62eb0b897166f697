// The ONNX files that are compiled into the library.
#pragma once

#include <cstddef>
#include <span>

namespace radeonml::filter {

std::span<const std::byte> UpscaleFile();
std::span<const std::byte> GatherFile();
std::span<const std::byte> SettleFile();

}  // namespace radeonml::filter
