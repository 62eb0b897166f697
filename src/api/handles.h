// What the C handles point to. Each shares what it needs, so any order of release is safe.
#pragma once

#include <functional>
#include <future>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "RadeonML_ext.h"
#include "api/convert.h"
#include "api/guard.h"
#include "base/cancellation.h"
#include "compile/import_options.h"
#include "frontend/load.h"
#include "session/model.h"
#include "session/probes.h"

namespace radeonml::frontend::amd {
class Operations;
}

namespace radeonml::api {

/// A snapshot of a graph.
struct LoadedGraph {
  explicit LoadedGraph(frontend::Result result);

  frontend::Result loaded;
  std::vector<const char*> input_names;
  std::vector<const char*> output_names;
  std::vector<const char*> property_keys;
  std::vector<const char*> property_values;
};

}  // namespace radeonml::api

// NOLINTBEGIN(bugprone-reserved-identifier): AMD's interface fixes these names.

struct _rml_context {
  _rml_context(std::shared_ptr<radeonml::device::Device> device,
               radeonml::session::ContextOptions options);

  std::shared_ptr<radeonml::session::Context> context;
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
  std::unique_ptr<radeonml::frontend::amd::Operations> operations_;
  std::shared_ptr<const radeonml::api::LoadedGraph> current_;
};

struct _rml_report {
  explicit _rml_report(radeonml::graph::Report found);

  /// What an `rml_report_entry` points to, besides the entry itself.
  struct EntryText {
    std::string details;
    std::string node_path;
    std::string hints;
  };

  radeonml::graph::Report report;
  std::string text;
  std::string coloured_text;
  std::string json;
  std::vector<EntryText> entry_texts;
};

struct _rml_tensor {
  radeonml::session::Tensor tensor;
  /// The `dim_names` of its `rml_value_info`.
  std::vector<const char*> dim_names = std::vector<const char*>(
      tensor.value().is_tensor() ? tensor.value().tensor().dims.size() : 0, "");
};

struct _rml_model {
  _rml_model(const _rml_context& context, radeonml::api::LoadedGraph from);
  ~_rml_model() { AwaitBackground(); }

  void AwaitBackground() const {
    if (background.valid()) background.wait();
  }

  const radeonml::api::LoadedGraph graph;
  radeonml::Canceller canceller;
  std::mutex mutex;  ///< Guards what follows.
  radeonml::session::Model model;
  std::map<std::string_view, radeonml::api::ValueInfoStorage> input_infos;
  std::map<std::string_view, radeonml::api::ValueInfoStorage> output_infos;
  std::vector<radeonml::session::Probe> probes;  ///< Listed when they are first asked for.
  /// A submitted run that needs the host. Other calls on the model wait until it ends.
  std::shared_future<void> background;
};

struct _rml_run {
  explicit _rml_run(std::shared_ptr<radeonml::session::Context> owner)
      : context(std::move(owner)) {}
  ~_rml_run() { context->pending().Retire(std::move(run)); }

  std::shared_ptr<radeonml::session::Context> context;
  std::unique_ptr<radeonml::runtime::Run> run = std::make_unique<radeonml::runtime::Run>();
};

// NOLINTEND(bugprone-reserved-identifier)

namespace radeonml::api {

/// `Guard` for a call on a model. Such calls are serialised.
template <typename Body>
rml_status WithModel(const char* function, rml_model handle, const Body& body) noexcept {
  return Guard(function, [&] {
    const Canceller::Scope cancellable(NotNull(handle, "model")->canceller);
    const std::scoped_lock lock(handle->mutex);
    handle->AwaitBackground();
    body(handle->model);
  });
}

/// Before a blocking run: waits for the earlier runs that affect it, and reports their errors.
inline void FollowEarlierRuns(session::Model& model) {
  model.AwaitSharers();
  model.context().pending().AwaitAndReportFaults();
}

/// Loads a file as `rmlLoadGraphFromFile` does.
LoadedGraph LoadGraph(const rml_char* path);
/// Makes a tensor as `rmlCreateTensor` does.
session::Tensor MakeTensor(const _rml_context& context, const rml_tensor_info* info,
                           const rml_access_mode& mode);
/// Makes one as `rmlCreateTensorEx` does, in the buffer that `place` gives for its bytes.
rml_tensor PlaceTensor(rml_context context, const rml_value_info* info, const rml_access_mode& mode,
                       const std::function<std::shared_ptr<device::Buffer>(size_t)>& place);
/// The buffer of a numeric tensor of that context, once no background run uses it. Errors call the
/// tensor `name`.
std::shared_ptr<device::Buffer> BufferOf(const session::Tensor& tensor,
                                         const session::Context& context, std::string_view name);

/// Where `rmlSubmitModel` and `rmlSubmitFilter` send their commands.
runtime::Destination QueueOf(const session::Context& context);
/// Has `execute` start an asynchronous run, and stores its handle in `*run` unless `run` is NULL.
void StartRun(session::Context& context, runtime::Destination destination,
              const std::function<void(const runtime::Destination&)>& execute, rml_run* run);

}  // namespace radeonml::api
