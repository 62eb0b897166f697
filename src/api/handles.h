// What the C handles point to. Each shares what it needs, so any order of release is safe.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "api/convert.h"
#include "api/guard.h"
#include "base/cancellation.h"
#include "import/import.h"
#include "rml/RadeonML_ext.h"
#include "runtime/import_options.h"
#include "runtime/model.h"

namespace radeonml::api {

namespace operations {
class Operations;
}

/// A graph as it stood at one time.
struct LoadedGraph {
  explicit LoadedGraph(import::Result result);

  import::Result loaded;
  std::vector<const char*> input_names;
  std::vector<const char*> output_names;
};

}  // namespace radeonml::api

// NOLINTBEGIN(bugprone-reserved-identifier): AMD's interface fixes these names.

struct _rml_context {
  _rml_context(std::string_view device, radeonml::runtime::ContextOptions options);

  std::shared_ptr<radeonml::runtime::Context> context;
  std::string selector;
};

struct _rml_graph {
  /// `start` is null for an empty graph.
  explicit _rml_graph(std::shared_ptr<const radeonml::api::LoadedGraph> start);
  ~_rml_graph();

  rml_op Add(const rml_op_desc& desc);
  /// The graph keeps it until the next operation is added.
  std::shared_ptr<const radeonml::api::LoadedGraph> Current();

 private:
  std::mutex mutex_;
  std::shared_ptr<const radeonml::api::LoadedGraph> start_;
  std::unique_ptr<radeonml::api::operations::Operations> operations_;
  std::shared_ptr<const radeonml::api::LoadedGraph> current_;
};

struct _rml_report {
  explicit _rml_report(radeonml::import::Report found);

  /// What an `rml_report_entry` points to, besides the entry itself.
  struct EntryText {
    std::string details;
    std::string node_path;
    std::string hints;
  };

  radeonml::import::Report report;
  std::string text;
  std::string coloured_text;
  std::string json;
  std::vector<EntryText> entry_texts;
};

struct _rml_tensor {
  radeonml::runtime::Tensor tensor;
  /// The `dim_names` of its `rml_value_info`.
  std::vector<const char*> dim_names = std::vector<const char*>(
      tensor.value().is_tensor() ? tensor.value().tensor().dims.size() : 0, "");
};

struct _rml_model {
  _rml_model(const _rml_context& context, radeonml::api::LoadedGraph from);

  const radeonml::api::LoadedGraph graph;
  radeonml::Canceller canceller;
  std::mutex mutex;  ///< Guards what follows.
  radeonml::runtime::Model model;
  std::map<std::string_view, radeonml::api::ValueInfoStorage> input_infos;
  std::map<std::string_view, radeonml::api::ValueInfoStorage> output_infos;
};

// NOLINTEND(bugprone-reserved-identifier)

namespace radeonml::api {

/// `Guard` for a call on a model, which takes its turn.
template <typename Body>
rml_status WithModel(const char* function, rml_model handle, const Body& body) noexcept {
  return Guard(function, [&] {
    const Canceller::Scope cancellable(NotNull(handle, "model")->canceller);
    const std::scoped_lock lock(handle->mutex);
    body(handle->model);
  });
}

/// Loads a file as `rmlLoadGraphFromFile` does.
LoadedGraph LoadGraph(const rml_char* path);
/// Makes a tensor as `rmlCreateTensor` does.
runtime::Tensor MakeTensor(const _rml_context& context, const rml_tensor_info* info,
                           const rml_access_mode& mode);

}  // namespace radeonml::api
