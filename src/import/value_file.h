// ONNX's tensor message as a file: the `.pb` files of test cases.
#pragma once

#include <filesystem>
#include <string>

#include "base/host_tensor.h"

namespace radeonml::import {

struct NamedTensor {
  std::string name;  ///< May be empty.
  HostTensor tensor;
};

/// Both throw an `Error` that names the file and the cause.
NamedTensor ReadTensorFile(const std::filesystem::path& path);
void WriteTensorFile(const std::filesystem::path& path, const NamedTensor& value);

}  // namespace radeonml::import
