#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "codegen/precision.h"
#include "filter/geometry.h"
#include "filter/ports.h"
#include "filter/transfer_function.h"
#include "graph/graph.h"

namespace radeonml::filter {

/// How a network was trained, which its graph cannot tell. The defaults suit most that users bring.
struct Declaration {
  TransferFunction transfer = TransferFunction::kToneMap;
  bool pads_with_zeros = false;  ///< To most networks, zeros round a frame are a black edge.
  codegen::Tolerance bears;
  const char* weights = "";  ///< Intel's name for them, if they are Intel's.
};

struct Network {
  std::shared_ptr<const graph::CheckedModel> model;
  Declaration declared;
  Ports ports;
  Geometry geometry;
};

struct LoadOptions {
  DType dtype = DType::kFloat32;             ///< That weights without a graph run in.
  std::optional<TransferFunction> transfer;  ///< It overrides what the file says.
  /// For a file that says nothing: one of .tza weights, and one with a graph.
  TransferFunction weights_fallback = TransferFunction::kPerceptual;
  TransferFunction graph_fallback = TransferFunction::kToneMap;
};

/// Throws the report of a model that has errors.
std::shared_ptr<const graph::CheckedModel> OnnxFrom(std::span<const std::byte> bytes);

/// These detect the format from the contents.
Network LoadNetwork(const std::filesystem::path& path, const LoadOptions& options);
Network NetworkFromBytes(std::string bytes, const LoadOptions& options);
/// For weights that have been recognised already.
Network PublishedNetwork(std::string bytes, const char* weights, DType dtype);
Network BuiltInUpscaler();

}  // namespace radeonml::filter
