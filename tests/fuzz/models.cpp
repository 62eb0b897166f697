#include "fuzz/models.h"

#include <random>
#include <string>

#include "cli/made_up.h"
#include "cli/session.h"
#include "cli/temporary_folder.h"
#include "fuzz/watchdog.h"

namespace radeonml::fuzz {
namespace {

bool BindSmallInputs(cli::Session& session, size_t seed) {
  std::mt19937_64 random(seed);
  for (const std::string& name : session.input_names()) {
    rml_value_info core = session.InputType(name);
    cli::ShapedInput input{.name = name, .type = cli::ValueType(core)};
    while (core.element != nullptr && core.kind != RML_VALUE_MAP) core = *core.element;
    input.dims = core.rank < 0 ? Dims{RML_UNKNOWN} : Dims(core.dims, core.dims + core.rank);
    double count = 1;
    for (int64_t& size : input.dims) {
      if (size == RML_UNKNOWN) size = static_cast<int64_t>(seed % 5);
      count *= static_cast<double>(size);
    }
    if (count > 4096 || core.element_type == RML_ELEMENT_UNKNOWN) return false;
    if (core.element != nullptr && core.element->kind != RML_VALUE_TENSOR) return false;
    session.Bind(name, cli::MakeUp(input, random));
  }
  return true;
}

void Use(rml_context context, rml_graph graph, size_t seed, bool runs) try {
  cli::Session session(context, cli::ModelHandle::From(rmlCreateModelFromGraph, context, graph));
  if (!BindSmallInputs(session, seed)) return;
  const Watchdog watchdog(session.model());
  if (runs) session.Infer();
  if (!session.output_names().empty()) session.OutputType(session.output_names().front());
} catch (const cli::LibraryError& error) {
  Succeeded(error.status());
}

}  // namespace

void Exercise(rml_graph graph, size_t seed) {
  static const rml_context kHost = SmallContext("host");
  static const rml_context kVulkan = SmallContext("vulkan");
  static const rml_context kCpu = SmallContext("cpu");
  Use(kCpu, graph, seed, /*runs=*/true);
  Use(kHost, graph, seed, /*runs=*/true);
  Use(kVulkan, graph, seed, /*runs=*/false);
}

void LoadAndExercise(const uint8_t* data, size_t size, rml_graph_format format) {
  static const testing::TemporaryFolder kFolder;
  static const std::string kWeights = kFolder.Write("model.onnx.data", std::string(4096, '\1'));
  rmlSetLoggingEnabled(RML_FALSE);
  const std::string bytes(data, data + size);
  rml_report report = nullptr;
  Succeeded(rmlLoadGraphFromBufferEx(size, bytes.data(), format, nullptr, nullptr, &report));
  rmlReleaseReport(report);
  const std::string path = kFolder.Write("model.onnx", bytes);
  rml_graph graph = nullptr;
  const bool loads = Succeeded(rmlLoadGraphFromFileEx(path.c_str(), nullptr, &graph, &report));
  rmlReleaseReport(report);
  if (loads) Exercise(cli::GraphHandle(graph), size);
}

}  // namespace radeonml::fuzz
