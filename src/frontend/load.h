#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "frontend/graph_names.h"
#include "graph/custom_operator.h"
#include "graph/report.h"

namespace radeonml::frontend {

struct Options {
  /// Whether an operator has a lowering of its own. One that has none is replaced by its function
  /// body where ONNX defines one, and is otherwise reported as not implemented.
  std::function<bool(std::string_view domain, std::string_view op)> has_lowering;
  /// Whether values of this type can be computed with. A node that touches another is reported as
  /// not implemented.
  std::function<bool(const Type& type)> supports_type;
  /// Computes the output of a graph that has no inputs. Graphs that are translated to ONNX use it
  /// for their axes and permutations.
  std::function<HostTensor(const CheckedModel& model)> evaluate;
  /// Reports each repair as an error, and not as a warning.
  bool strict = false;
  /// Reads each operator of an opset that is too new as its newest known version.
  bool takes_newer_opsets = false;
  /// The application's operators, by domain and name. They go before any others of that name.
  std::map<std::pair<std::string, std::string>, std::shared_ptr<const CustomOperator>> operators;
  /// External data that is in memory for the length of the load, by the name that the model gives
  /// it.
  std::map<std::string, std::span<const std::byte>> files;
};

struct Result {
  std::shared_ptr<const CheckedModel> model;  ///< Null if the report has an error.
  Report report;
};

/// "Text" is protobuf's text format.
enum class Format : uint8_t { kOnnx, kOnnxText, kTensorFlow, kTensorFlowText };

/// Reads and checks a model, whose contents tell its format. Every error, a missing file included,
/// goes in the report.
Result LoadFile(const std::filesystem::path& path, const Options& options);
/// Returns only the report, and so does not read the weights in external files.
Report CheckFile(const std::filesystem::path& path, const Options& options);
/// As `LoadFile`, from memory, which is not needed afterwards.
Result LoadBuffer(std::span<const std::byte> bytes, Format format, const Options& options);

}  // namespace radeonml::frontend
