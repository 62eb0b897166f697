// Loading graphs.
#include "api/handles.h"
#include "api/operators.h"
#include "base/log.h"

using namespace radeonml;
using namespace radeonml::api;

namespace {

frontend::Options ToImportOptions(const rml_load_options* from) {
  const rml_load_options given = ReadOptions(from);
  RequireKnownFlags(given.flags, RML_LOAD_STRICT | RML_LOAD_NEWER_OPSETS, "load");
  frontend::Options options = compile::ImportOptions();
  options.strict = (given.flags & RML_LOAD_STRICT) != 0;
  options.takes_newer_opsets = (given.flags & RML_LOAD_NEWER_OPSETS) != 0;
  for (size_t i = 0; i < given.num_files; ++i) {
    const std::string name = fmt::format("options->files[{}]", i);
    const rml_memory_file file = ItemOf(given.files, i, name);
    const std::span bytes =
        Array(static_cast<const std::byte*>(file.data), file.size, name + ".data");
    if (!options.files.emplace(NotNull(file.name, name + ".name"), bytes).second) {
      Refuse("{} has the name of an earlier file", name);
    }
  }
  for (size_t i = 0; i < given.num_operators; ++i) {
    const std::string name = fmt::format("options->operators[{}]", i);
    const rml_operator op = ItemOf(given.operators, i, name);
    NotNull(op.infer, name + ".infer");
    NotNull(op.compute, name + ".compute");
    const std::string domain =
        op.domain == nullptr || op.domain == graph::DomainName("") ? "" : op.domain;
    if (!options.operators
             .try_emplace({domain, NotNull(op.name, name + ".name")}, ToCustomOperator(op))
             .second) {
      Refuse("{} has the domain and name of an earlier operator", name);
    }
  }
  return options;
}

frontend::Format ToFormat(const rml_graph_format& format) {
  switch (NumberOf(format)) {
    case RML_GRAPH_FORMAT_ONNX: return frontend::Format::kOnnx;
    case RML_GRAPH_FORMAT_ONNX_TXT: return frontend::Format::kOnnxText;
    case RML_GRAPH_FORMAT_TF: return frontend::Format::kTensorFlow;
    case RML_GRAPH_FORMAT_TF_TXT: return frontend::Format::kTensorFlowText;
    default: Refuse("format is {}, which is not a valid choice", NumberOf(format));
  }
}

frontend::Result LoadFile(const rml_char* path, const rml_load_options* options) {
  return frontend::LoadFile(NotNull(path, "path"), ToImportOptions(options));
}

frontend::Result LoadBuffer(size_t size, const void* buffer, const rml_graph_format& format,
                            const rml_load_options* options) {
  const std::span bytes(static_cast<const std::byte*>(NotNull(buffer, "buffer")), size);
  return frontend::LoadBuffer(bytes, ToFormat(format), ToImportOptions(options));
}

/// Hands the report to the caller if it asks, and else to the last error or the log.
void Announce(const graph::Report& found, rml_report* report) {
  if (report != nullptr) *report = new _rml_report(found);
  if (found.Count(graph::Severity::kError) > 0) {
    if (report != nullptr) throw ReportedError(found.FailureStatus(), found.ToText());
    throw Error(found.FailureStatus(), found.ToText());
  }
  if (report == nullptr && !found.entries().empty()) Warn(found.ToText());
}

LoadedGraph Accept(frontend::Result loaded, rml_report* report) {
  Announce(loaded.report, report);
  return LoadedGraph(std::move(loaded));
}

rml_graph NewGraph(LoadedGraph loaded) {
  return new _rml_graph(std::make_shared<LoadedGraph>(std::move(loaded)));
}

/// The body of an extended load, whose results are both optional.
template <typename Load>
rml_status LoadEx(const char* function, rml_graph* graph, rml_report* report, const Load& load) {
  if (graph != nullptr) *graph = nullptr;
  if (report != nullptr) *report = nullptr;
  return Guard(function, [&] {
    if (graph == nullptr) return Announce(load().report, report);
    *graph = NewGraph(Accept(load(), report));
  });
}

}  // namespace

LoadedGraph::LoadedGraph(frontend::Result result)
    : loaded(std::move(result)),
      input_names(session::InputNames(*loaded.model)),
      output_names(session::OutputNames(*loaded.model)) {
  for (const auto& [key, value] : loaded.model->metadata.properties) {
    property_keys.push_back(key.c_str());
    property_values.push_back(value.c_str());
  }
}

LoadedGraph radeonml::api::LoadGraph(const rml_char* path) {
  return Accept(LoadFile(path, nullptr), nullptr);
}

rml_status rmlLoadGraphFromFile(const rml_char* path, rml_graph* graph) {
  return Produce(__func__, graph, "graph", [&] { return NewGraph(LoadGraph(path)); });
}

rml_status rmlLoadGraphFromBuffer(size_t size, const void* buffer, rml_graph_format format,
                                  rml_graph* graph) {
  return Produce(__func__, graph, "graph", [&] {
    return NewGraph(Accept(LoadBuffer(size, buffer, format, nullptr), nullptr));
  });
}

rml_status rmlLoadGraphFromFileEx(const rml_char* path, const rml_load_options* options,
                                  rml_graph* graph, rml_report* report) {
  return LoadEx(__func__, graph, report, [&]() -> frontend::Result {
    if (graph != nullptr) return LoadFile(path, options);
    return {.report = frontend::CheckFile(NotNull(path, "path"), ToImportOptions(options))};
  });
}

rml_status rmlLoadGraphFromBufferEx(size_t size, const void* buffer, rml_graph_format format,
                                    const rml_load_options* options, rml_graph* graph,
                                    rml_report* report) {
  return LoadEx(__func__, graph, report, [&] { return LoadBuffer(size, buffer, format, options); });
}
