#include "cli/session.h"

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include "base/error.h"
#include "cli/npy.h"

namespace radeonml::cli {

ContextHandle OpenContext(const tools::ContextOptions& options) {
  return ContextHandle::From(rmlToolsCreateContext, &options);
}

NamedTensor ReadValueFile(const std::filesystem::path& path) {
  if (path.extension() == ".npy") return {"", ReadNpyFile(path)};
  return *Get<std::optional<NamedTensor>>(rmlToolsReadTensorFile, path.c_str());
}

void WriteValueFile(const std::filesystem::path& path, const NamedTensor& value) {
  if (path.extension() == ".npy") {
    WriteNpyFile(path, value.tensor);
  } else {
    Check(rmlToolsWriteTensorFile(path.c_str(), &value));
  }
}

Session::Session(rml_context context, const std::filesystem::path& path)
    : context_(context), model_(ModelHandle::From(rmlLoadModel, context, path.c_str())) {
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

void Session::Bind(const std::string& name, const HostTensor& value) {
  const rml_value_info info{.struct_size = sizeof info,
                            .element_type = static_cast<rml_element_type>(value.dtype()),
                            .rank = std::ssize(value.dims()),
                            .dims = value.dims().data()};
  const auto tensor =
      TensorHandle::From(rmlCreateTensorEx, context_, &info, RML_ACCESS_MODE_WRITE_ONLY);
  void* data = nullptr;
  Check(rmlMapTensor(tensor, &data, nullptr));
  std::ranges::copy(value.bytes(), static_cast<std::byte*>(data));
  Check(rmlUnmapTensor(tensor, data));
  Check(rmlSetModelInput(model_, name.c_str(), tensor));
  bound_.insert(name);
}

void Session::BindFiles(std::span<const InputFile> files) {
  for (const std::string& name : std::exchange(bound_, {})) {
    Check(rmlResetModelInput(model_, name.c_str()));
  }
  std::map<std::string, HostTensor> named;
  std::vector<HostTensor> unnamed;
  for (const InputFile& file : files) {
    NamedTensor value = ReadValueFile(file.path);
    const std::string& name = file.name.empty() ? value.name : file.name;
    if (file.name.empty() && !HasInput(name)) {
      unnamed.push_back(std::move(value.tensor));
    } else if (!named.emplace(name, std::move(value.tensor)).second) {
      Fail(Status::kBadParameter, R"({}: input "{}" already has a file)", file.path.string(), name);
    }
  }
  for (const auto& [name, tensor] : named) Bind(name, tensor);
  auto next = unnamed.begin();
  for (const std::string& name : input_names_) {
    if (named.contains(name)) continue;
    if (next == unnamed.end()) Fail(Status::kBadParameter, R"(input "{}" has no file)", name);
    Bind(name, *next++);
  }
  if (next != unnamed.end()) {
    Fail(Status::kBadParameter, "too many input files: {} for a model that needs {}", files.size(),
         input_names_.size());
  }
}

HostTensor Session::Output(const std::string& name) const {
  const auto tensor = TensorHandle::From(rmlGetModelOutput, model_, name.c_str());
  const auto info = Get<rml_value_info>(rmlGetTensorInfoEx, tensor);
  void* data = nullptr;
  size_t size = 0;
  Check(rmlMapTensor(tensor, &data, &size));
  const auto* first = static_cast<const std::byte*>(data);
  std::vector<std::byte> bytes(first, first + size);
  Check(rmlUnmapTensor(tensor, data));
  return {static_cast<DType>(info.element_type), Dims(info.dims, info.dims + info.rank),
          std::move(bytes)};
}

tools::Plan Session::Plan(bool disassemble) const {
  return Get<tools::Plan>(rmlToolsGetPlan, model_, disassemble);
}

}  // namespace radeonml::cli
