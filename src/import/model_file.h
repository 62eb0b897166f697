// Bytes to ONNX's model message. What is no such message is named for what it is.
#pragma once

#include <onnx/onnx_pb.h>

#include <filesystem>
#include <string_view>

#include "import/import.h"

namespace radeonml::import {

/// Both throw a `Fault`.
onnx::ModelProto ReadModel(const std::filesystem::path& path);
onnx::ModelProto ParseModel(std::string_view bytes, Format format);

}  // namespace radeonml::import
