// Loading graphs.
#include "api/handles.h"
#include "base/log.h"

using namespace radeonml;
using namespace radeonml::api;

namespace {

import::Options ToImportOptions(const rml_load_options* given) {
  const uint64_t flags = ReadOptions(given).flags;
  if ((flags & ~uint64_t{RML_LOAD_STRICT}) != 0) {
    Fail(Status::kNotImplemented, "the load flags {:#x} are not all known to this library", flags);
  }
  import::Options options = runtime::ImportOptions();
  options.strict = (flags & RML_LOAD_STRICT) != 0;
  return options;
}

import::Format ToFormat(const rml_graph_format& format) {
  switch (NumberOf(format)) {
    case RML_GRAPH_FORMAT_ONNX: return import::Format::kBinary;
    case RML_GRAPH_FORMAT_ONNX_TXT: return import::Format::kText;
    case RML_GRAPH_FORMAT_TF:
    case RML_GRAPH_FORMAT_TF_TXT:
      Fail(Status::kNotImplemented, "TensorFlow graphs are not implemented; convert it to ONNX");
    default: Refuse("format is {}, which is not a valid choice", NumberOf(format));
  }
}

import::Result LoadFile(const rml_char* path, const rml_load_options* options) {
  return import::LoadFile(NotNull(path, "path"), ToImportOptions(options));
}

import::Result LoadBuffer(size_t size, const void* buffer, const rml_graph_format& format,
                          const rml_load_options* options) {
  const std::span bytes(static_cast<const std::byte*>(NotNull(buffer, "buffer")), size);
  return import::LoadBuffer(bytes, ToFormat(format), ToImportOptions(options));
}

/// Hands the report to the caller if it asks, and else to the last error or the log.
_rml_graph Accept(import::Result loaded, rml_report* report) {
  if (report != nullptr) *report = new _rml_report(loaded.report);
  if (!loaded.model) throw Error(loaded.report.FailureStatus(), loaded.report.ToText());
  if (report == nullptr && !loaded.report.entries().empty()) Warn(loaded.report.ToText());
  return _rml_graph(std::move(loaded));
}

/// The body of an extended load, whose results are both optional.
template <typename Load>
rml_status LoadEx(const char* function, rml_graph* graph, rml_report* report, const Load& load) {
  if (graph != nullptr) *graph = nullptr;
  if (report != nullptr) *report = nullptr;
  return Guard(function, [&] {
    _rml_graph accepted = Accept(load(), report);
    if (graph != nullptr) *graph = new _rml_graph(std::move(accepted));
  });
}

}  // namespace

_rml_graph::_rml_graph(import::Result result)
    : loaded(std::move(result)),
      input_names(runtime::InputNames(*loaded.model)),
      output_names(runtime::OutputNames(*loaded.model)) {}

_rml_graph radeonml::api::LoadGraph(const rml_char* path) {
  return Accept(LoadFile(path, nullptr), nullptr);
}

rml_status rmlLoadGraphFromFile(const rml_char* path, rml_graph* graph) {
  return Guard(__func__, [&] {
    rml_graph& result = NewHandle(graph, "graph");
    result = new _rml_graph(LoadGraph(path));
  });
}

rml_status rmlLoadGraphFromBuffer(size_t size, const void* buffer, rml_graph_format format,
                                  rml_graph* graph) {
  return Guard(__func__, [&] {
    rml_graph& result = NewHandle(graph, "graph");
    result = new _rml_graph(Accept(LoadBuffer(size, buffer, format, nullptr), nullptr));
  });
}

rml_status rmlLoadGraphFromFileEx(const rml_char* path, const rml_load_options* options,
                                  rml_graph* graph, rml_report* report) {
  return LoadEx(__func__, graph, report, [&] { return LoadFile(path, options); });
}

rml_status rmlLoadGraphFromBufferEx(size_t size, const void* buffer, rml_graph_format format,
                                    const rml_load_options* options, rml_graph* graph,
                                    rml_report* report) {
  return LoadEx(__func__, graph, report, [&] { return LoadBuffer(size, buffer, format, options); });
}

rml_status rmlGetGraphInputNames(rml_graph graph, rml_strings* names) {
  return Guard(__func__,
               [&] { *NotNull(names, "names") = ToStrings(NotNull(graph, "graph")->input_names); });
}

rml_status rmlGetGraphOutputNames(rml_graph graph, rml_strings* names) {
  return Guard(__func__, [&] {
    *NotNull(names, "names") = ToStrings(NotNull(graph, "graph")->output_names);
  });
}

void rmlReleaseGraph(rml_graph graph) { delete graph; }
