// The C interface as C++11 classes. Each method does what the C function of its name does, and
// throws std::runtime_error with the library's message where that fails.
//
//   const rml::Context context = rml::CreateDefaultContext();
//   const rml::Model model = context.CreateModel(rml::LoadGraphFromFile("upscaler.onnx"));
//   const rml::Tensor input = context.CreateTensor(info, RML_ACCESS_MODE_WRITE_ONLY);
//   input.Write(pixels);
//   model.SetInput(input);
//   info = model.GetOutputInfo();
//   const rml::Tensor output = context.CreateTensor(info, RML_ACCESS_MODE_READ_ONLY);
//   model.SetOutput(output);
//   model.Infer();
//   output.Read(result);
#ifndef RADEONML_HPP_
#define RADEONML_HPP_

// Programs that were written for AMD's wrapper rely on all of these.
#include <algorithm>
#include <cstring>
#include <functional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "RadeonML.h"
#include "RadeonML_graph.h"

namespace rml {

inline std::string GetLastError() { return rmlGetLastError(); }

namespace details {

inline void Check(rml_status status) {
  if (status != RML_OK) throw std::runtime_error(rmlGetLastError());
}

/// For a program's own calls of the C interface. `call` is the function's name, or the call's text.
inline void CheckStatus(bool succeeded, const char* call) {
  if (succeeded) return;
  throw std::runtime_error(std::string(call, std::strcspn(call, "(")) +
                           " failed: " + GetLastError());
}

/// Calls a C function whose last parameter receives a `Result`.
template <typename Result, typename Function, typename... Args>
Result Call(Function function, Args... args) {
  Result result{};
  Check(function(args..., &result));
  return result;
}

inline std::vector<const char*> ToVector(const rml_strings& strings) {
  return {strings.items, strings.items + strings.num_items};
}

/// The name of an input or an output. NULL or empty means the only one.
struct Name {
  Name(const char* name = nullptr) : text(name) {}
  Name(const std::string& name) : text(name.c_str()) {}
  const char* text;
};

template <typename Handle, void (*Release)(Handle)>
class Owner {
 public:
  Owner() = default;
  explicit Owner(Handle handle) : handle_(handle) {}
  Owner(Owner&& other) noexcept : handle_(other.Detach()) {}
  ~Owner() { Release(handle_); }

  Owner& operator=(Owner&& other) noexcept { return *this = other.Detach(); }
  Owner& operator=(Handle handle) noexcept {
    if (handle != handle_) Release(handle_);
    handle_ = handle;
    return *this;
  }

  explicit operator bool() const { return handle_ != nullptr; }
  Handle operator()() const { return handle_; }
  /// Leaves the handle for the caller to release.
  Handle Detach() noexcept {
    Handle handle = nullptr;
    std::swap(handle, handle_);
    return handle;
  }
  static void ReleaseHandle(Handle handle) { Release(handle); }

 private:
  Handle handle_ = nullptr;
};

}  // namespace details

class Tensor : public details::Owner<rml_tensor, rmlReleaseTensor> {
 public:
  using Owner::Owner;
  Tensor& operator=(rml_tensor handle) noexcept {
    Owner::operator=(handle);
    return *this;
  }

  rml_tensor_info Info() const {
    return details::Call<rml_tensor_info>(rmlGetTensorInfo, (*this)());
  }

  void* Map(size_t* size = nullptr) const {
    void* data = nullptr;
    details::Check(rmlMapTensor((*this)(), &data, size));
    return data;
  }
  void Unmap(void* data) const { details::Check(rmlUnmapTensor((*this)(), data)); }

  /// `elements` is contiguous, and has as many bytes as the tensor.
  template <typename Container>
  void Write(const Container& elements) const {
    WriteBytes(elements.data(), elements.size() * sizeof *elements.data());
  }
  template <typename T, size_t kCount>
  void Write(const T (&elements)[kCount]) const {
    WriteBytes(elements, sizeof elements);
  }
  template <typename T>
  void Write(std::initializer_list<T> elements) const {
    WriteBytes(elements.begin(), elements.size() * sizeof(T));
  }

  /// Resizes `elements` to hold the tensor's bytes.
  template <typename Container>
  void Read(Container& elements) const {
    constexpr size_t kWidth = sizeof(typename Container::value_type);
    size_t size = 0;
    void* data = Map(&size);
    if (size % kWidth != 0) throw Misfit(size, "elements of " + std::to_string(kWidth) + " bytes");
    elements.resize(size / kWidth);
    // Before C++17, a string's data() is const.
    if (size != 0) std::memcpy(&elements[0], data, size);
    Unmap(data);
  }

  template <typename T = uint8_t>
  std::vector<T> Read() const {
    std::vector<T> elements;
    Read(elements);
    return elements;
  }

 private:
  void WriteBytes(const void* bytes, size_t given) const {
    size_t size = 0;
    void* data = Map(&size);
    // An unmap would publish bytes that were never written.
    if (given != size) throw Misfit(size, std::to_string(given) + " bytes");
    if (size != 0) std::memcpy(data, bytes, size);
    Unmap(data);
  }

  static std::runtime_error Misfit(size_t size, const std::string& given) {
    return std::runtime_error("the tensor has " + std::to_string(size) +
                              " bytes, but the container has " + given);
  }
};

class Graph : public details::Owner<rml_graph, rmlReleaseGraph> {
 public:
  using Owner::Owner;
  Graph& operator=(rml_graph handle) noexcept {
    Owner::operator=(handle);
    return *this;
  }

  rml_op CreateOperation(const rml_op_desc& desc) const {
    return details::Call<rml_op>(rmlCreateOperation, (*this)(), &desc);
  }
  std::vector<const char*> GetInputNames() const {
    return details::ToVector(details::Call<rml_strings>(rmlGetGraphInputNames, (*this)()));
  }
  std::vector<const char*> GetOutputNames() const {
    return details::ToVector(details::Call<rml_strings>(rmlGetGraphOutputNames, (*this)()));
  }
};

class Model : public details::Owner<rml_model, rmlReleaseModel> {
 public:
  using Owner::Owner;
  Model& operator=(rml_model handle) noexcept {
    Owner::operator=(handle);
    return *this;
  }

  rml_tensor_info GetInputInfo(details::Name name = {}) const {
    return details::Call<rml_tensor_info>(rmlGetModelInputInfo, (*this)(), name.text);
  }
  rml_tensor_info GetOutputInfo(details::Name name = {}) const {
    return details::Call<rml_tensor_info>(rmlGetModelOutputInfo, (*this)(), name.text);
  }
  rml_memory_info GetMemoryInfo() const {
    return details::Call<rml_memory_info>(rmlGetModelMemoryInfo, (*this)());
  }

  void SetInputInfo(details::Name name, const rml_tensor_info& info) const {
    details::Check(rmlSetModelInputInfo((*this)(), name.text, &info));
  }
  void SetInputInfo(const rml_tensor_info& info) const { SetInputInfo({}, info); }

  void SetOutputNames(std::initializer_list<const char*> names) const {
    const rml_strings strings{names.size(), names.begin()};
    details::Check(rmlSetModelOutputNames((*this)(), &strings));
  }
  /// Of `std::string` or of `const char*`.
  template <typename String = std::string>
  void SetOutputNames(const std::vector<String>& names) const {
    std::vector<const char*> items(names.size());
    for (size_t i = 0; i < names.size(); ++i) items[i] = details::Name(names[i]).text;
    const rml_strings strings{items.size(), items.data()};
    details::Check(rmlSetModelOutputNames((*this)(), &strings));
  }

  void SetInput(details::Name name, const Tensor& tensor) const {
    details::Check(rmlSetModelInput((*this)(), name.text, tensor()));
  }
  void SetInput(const Tensor& tensor) const { SetInput({}, tensor); }
  void SetOutput(details::Name name, const Tensor& tensor) const {
    details::Check(rmlSetModelOutput((*this)(), name.text, tensor()));
  }
  void SetOutput(const Tensor& tensor) const { SetOutput({}, tensor); }

  void Prepare() const { details::Check(rmlPrepareModel((*this)())); }
  void Infer() const { details::Check(rmlInfer((*this)())); }
  void ResetStates() const { details::Check(rmlResetModelStates((*this)())); }
};

class Context : public details::Owner<rml_context, rmlReleaseContext> {
 public:
  using Owner::Owner;
  Context& operator=(rml_context handle) noexcept {
    Owner::operator=(handle);
    return *this;
  }

  Tensor CreateTensor(const rml_tensor_info& info, rml_access_mode mode) const {
    return Tensor(details::Call<rml_tensor>(rmlCreateTensor, (*this)(), &info, mode));
  }
  Model CreateModel(const Graph& graph) const {
    return Model(details::Call<rml_model>(rmlCreateModelFromGraph, (*this)(), graph()));
  }
};

inline Context CreateDefaultContext(const rml_context_params& params = {}) {
  return Context(details::Call<rml_context>(rmlCreateDefaultContext, &params));
}

inline Graph CreateGraph() { return Graph(details::Call<rml_graph>(rmlCreateGraph)); }

inline Graph LoadGraphFromFile(const rml_char* path) {
  return Graph(details::Call<rml_graph>(rmlLoadGraphFromFile, path));
}

inline Graph LoadGraphFromFile(const std::basic_string<rml_char>& path) {
  return LoadGraphFromFile(path.c_str());
}

inline Graph LoadGraphFromBuffer(size_t size, const void* buffer, rml_graph_format format) {
  return Graph(details::Call<rml_graph>(rmlLoadGraphFromBuffer, size, buffer, format));
}

inline Graph ConnectGraphs(const Graph& head, const Graph& tail, size_t count,
                           const char* const* head_outputs, const char* const* tail_inputs) {
  return Graph(
      details::Call<rml_graph>(rmlConnectGraphs, head(), tail(), count, head_outputs, tail_inputs));
}

}  // namespace rml

#endif  // RADEONML_HPP_
