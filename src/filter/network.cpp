#include "filter/network.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <iterator>
#include <span>
#include <string_view>
#include <utility>

#include "base/escape.h"
#include "base/log.h"
#include "base/system/system.h"
#include "compile/import_options.h"
#include "filter/built_in.h"
#include "filter/tza.h"
#include "filter/weights.h"
#include "frontend/files.h"
#include "frontend/load.h"
#include "graph/text.h"

namespace radeonml::filter {
namespace {

using Model = std::shared_ptr<const graph::CheckedModel>;

Network Analysed(Model model, const Declaration& declared) {
  Network network{std::move(model), declared};
  network.ports = PortsOf(*network.model);
  network.geometry = GeometryOf(*network.model, network.ports);
  return network;
}

Model Accepted(const frontend::Result& result) {
  if (!result.model) throw Error(result.report.FailureStatus(), result.report.ToText());
  if (!result.report.entries().empty()) Warn(result.report.ToText());
  return result.model;
}

std::optional<TransferFunction> StatedTransfer(const graph::CheckedModel& model) {
  constexpr std::string_view kKey = "radeonml.transfer";
  constexpr std::array<std::string_view, 6> kNames = {"linear", "srgb", "tone_map",
                                                      "pu",     "log",  "signed"};
  const auto entry = model.metadata.properties.find(kKey);
  if (entry == model.metadata.properties.end()) return std::nullopt;
  const auto name = std::ranges::find(kNames, entry->second);
  if (name == kNames.end()) {
    Fail(Status::kBadModel, "its metadata {} is {}, which is none of {}", kKey,
         graph::Quote(entry->second), fmt::join(kNames, ", "));
  }
  return static_cast<TransferFunction>(name - kNames.begin());
}

Network FromGraph(const Model& model, const LoadOptions& options) {
  const auto stated = options.transfer ? options.transfer : StatedTransfer(*model);
  return Analysed(model, {.transfer = stated.value_or(options.graph_fallback)});
}

Network FromWeights(std::string bytes, DType dtype, TransferFunction transfer, const char* name) {
  return Analysed(std::make_shared<graph::CheckedModel>(LoadTza(std::move(bytes), dtype)),
                  {.transfer = transfer, .pads_with_zeros = true, .weights = name});
}

template <typename Function>
auto NamingFile(const std::filesystem::path& path, const Function& function) {
  try {
    return function();
  } catch (const Error& error) {
    Fail(error.status(), "{}: {}", Escape(system::ToUtf8(path)), error.what());
  }
}

}  // namespace

Model OnnxFrom(std::span<const std::byte> bytes) {
  return Accepted(frontend::LoadBuffer(bytes, frontend::Format::kOnnx, compile::ImportOptions()));
}

Network LoadNetwork(const std::filesystem::path& path, const LoadOptions& options) {
  std::ifstream file = NamingFile(path, [&] { return frontend::OpenFile(path); });
  if (IsTza(frontend::ReadHead(file))) {
    return NamingFile(
        path, [&] { return NetworkFromBytes({std::istreambuf_iterator(file), {}}, options); });
  }
  const Model model = Accepted(frontend::LoadFile(path, compile::ImportOptions()));
  return NamingFile(path, [&] { return FromGraph(model, options); });
}

Network NetworkFromBytes(std::string bytes, const LoadOptions& options) {
  if (!IsTza(bytes)) return FromGraph(OnnxFrom(std::as_bytes(std::span(bytes))), options);
  const char* name = RecognizedWeights(bytes);
  const TransferFunction known = *name != 0 ? TransferOfWeights(name) : options.weights_fallback;
  return FromWeights(std::move(bytes), options.dtype, options.transfer.value_or(known), name);
}

Network PublishedNetwork(std::string bytes, const char* weights, DType dtype) {
  return FromWeights(std::move(bytes), dtype, TransferOfWeights(weights), weights);
}

Network BuiltInUpscaler() {
  return Analysed(OnnxFrom(UpscaleFile()), {.bears = {.float16_operands = true}});
}

}  // namespace radeonml::filter
