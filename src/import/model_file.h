// Bytes to ONNX's model message. What is no such message is named for what it is.
#pragma once

#include <onnx/onnx_pb.h>

#include <filesystem>
#include <string_view>

#include "import/import.h"

namespace radeonml::import {

/// Both throw a `Fault`.
void ReadModel(const std::filesystem::path& path, onnx::ModelProto& model);
void ParseModel(std::string_view bytes, Format format, onnx::ModelProto& model);

}  // namespace radeonml::import
