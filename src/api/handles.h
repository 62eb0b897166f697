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
#include "runtime/model.h"

// NOLINTBEGIN(bugprone-reserved-identifier): AMD's interface fixes these names.

struct _rml_context {
  _rml_context(std::string_view device, radeonml::runtime::ContextOptions options);

  std::shared_ptr<radeonml::runtime::Context> context;
  std::string selector;
};

struct _rml_graph {
  explicit _rml_graph(radeonml::import::Result result);

  radeonml::import::Result loaded;
  std::vector<const char*> input_names;
  std::vector<const char*> output_names;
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
  _rml_model(const _rml_context& context, _rml_graph from);

  const _rml_graph graph;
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
_rml_graph LoadGraph(const rml_char* path);

}  // namespace radeonml::api
