#include "cli/session.h"

#include <map>
#include <utility>

#include "base/error.h"

namespace radeonml::cli {

ContextHandle OpenContext(const ContextOptions& options) {
  rml_context_options given = options.library;
  given.device = options.device.c_str();
  ContextHandle context = ContextHandle::From(rmlCreateContext, &given);
  if (options.tuning_seconds) Check(rmlSetContextTuning(context, *options.tuning_seconds));
  return context;
}

GraphHandle LoadGraph(const std::filesystem::path& path, uint64_t flags) {
  const rml_load_options options{.struct_size = sizeof options, .flags = flags};
  rml_graph graph = nullptr;
  Check(rmlLoadGraphFromFileEx(path.c_str(), &options, &graph, nullptr));
  return GraphHandle(graph);
}

Session::Session(rml_context context, const std::filesystem::path& path, uint64_t load_flags)
    : Session(context,
              ModelHandle::From(rmlCreateModelFromGraph, context, LoadGraph(path, load_flags))) {}

Session::Session(rml_context context, ModelHandle model)
    : context_(context), model_(std::move(model)) {
  std::vector<const char*> inputs(Get<size_t>(rmlGetModelNumInputs, model_));
  Check(rmlGetModelInputNames(model_, inputs.size(), inputs.data()));
  input_names_.assign(inputs.begin(), inputs.end());
  const auto outputs = Get<rml_strings>(rmlGetModelOutputNames, model_);
  output_names_.assign(outputs.items, outputs.items + outputs.num_items);
  for (const std::string& name : output_names_) Check(rmlRequestModelOutput(model_, name.c_str()));
}

bool Session::HasInput(const std::string& name) const {
  rml_value_info info{.struct_size = sizeof info};
  return !name.empty() && rmlGetModelInputInfoEx(model_, name.c_str(), &info) == RML_OK;
}

rml_value_info Session::InputType(const std::string& name) const {
  return Get<rml_value_info>(rmlGetModelInputInfoEx, model_, name.c_str());
}

rml_value_info Session::OutputType(const std::string& name) const {
  return Get<rml_value_info>(rmlGetModelOutputInfoEx, model_, name.c_str());
}

void Session::Bind(const std::string& name, const HostValue& value) {
  Check(rmlSetModelInput(model_, name.c_str(), Upload(context_, value)));
  bound_.insert(name);
}

void Session::BindFiles(std::span<const InputFile> files) {
  for (const std::string& name : std::exchange(bound_, {})) {
    Check(rmlResetModelInput(model_, name.c_str()));
  }
  std::map<std::string, Feed> feeds;
  std::vector<Feed> unnamed;
  for (const InputFile& file : files) {
    for (const Feed& feed : FeedsOf(file, [&](const auto& name) { return HasInput(name); })) {
      if (feed.input.empty()) {
        unnamed.push_back(feed);
      } else if (!feeds.emplace(feed.input, feed).second) {
        Fail(Status::kBadParameter, "{}: input {:?} already has a file", feed.path.string(),
             feed.input);
      }
    }
  }
  auto next = unnamed.begin();
  for (const std::string& name : input_names_) {
    if (!feeds.contains(name) && next != unnamed.end()) feeds.emplace(name, *next++);
  }
  for (const auto& [name, feed] : feeds) Bind(name, feed.load(InputType(name)));
  for (const std::string& name : input_names_) {
    if (feeds.contains(name) || InputType(name).kind == RML_VALUE_OPTIONAL) continue;
    Fail(Status::kBadParameter, "input {:?} has no file", name);
  }
  if (next != unnamed.end()) {
    Fail(Status::kBadParameter, "too many values: the model needs {}, and has no input left for {}",
         input_names_.size(), next->path.string());
  }
}

HostValue Session::Output(const std::string& name) const {
  return Download(TensorHandle::From(rmlGetModelOutput, model_, name.c_str()));
}

std::vector<TensorHandle> Session::InferProbes(std::span<const size_t> indices) {
  std::vector<rml_tensor> values(indices.size());
  Check(rmlInferProbes(model_, indices.size(), indices.data(), values.data()));
  return std::vector<TensorHandle>(values.begin(), values.end());
}

Json Session::Plan(uint64_t flags) const {
  return Json::parse(GetBytes(rmlDescribeModelPlan, model_, flags));
}

}  // namespace radeonml::cli
